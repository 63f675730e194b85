#pragma once

namespace hermod::app {

/// Runs the command that the arguments name and returns the process's exit status.
int run_command_line(int count, char** arguments);

}  // namespace hermod::app
