#pragma once

#include "table/environment.h"

// The folders in storage of dropped tables. The catalog lists them until they are gone, so a table
// can be dropped while its storage is out of reach.

namespace hermod::table {

/// Publishes that the tables are dropped, so that no server adopts them.
void publish_drops(Environment& environment);
/// The same, but a failure is only logged.
void try_to_publish_drops(Environment& environment);
/// Schedules a job that does the same until it works, and removes their files.
void schedule_folder_removal(Environment& environment);

}  // namespace hermod::table
