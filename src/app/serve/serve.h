#pragma once

#include "app/serve/config.h"

namespace hermod::app {

/// `hermod serve`: runs until SIGTERM or SIGINT, then drains and flushes. Returns the exit status.
int serve(Config config);

}  // namespace hermod::app
