#pragma once

#include "app/shell/session.h"

namespace hermod::app {

/// Reads and runs statements from the terminal until the user leaves.
void run_shell(Session& session);

}  // namespace hermod::app
