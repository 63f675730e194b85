#pragma once

#include "ingest/kafka/consumer.h"
#include "ingest/kafka/source.h"

namespace hermod::ingest {

/// Connects, and moves messages into the table from its stored offsets until the monitor says stop.
/// Any failure is thrown and ends the session. The next one starts from what the table has stored,
/// so there is a single way to recover, and it is the same as after a crash.
void run_session(table::Store& database, const SourceDefinition& definition, Consumer& consumer,
                 SourceMonitor& monitor);

}  // namespace hermod::ingest
