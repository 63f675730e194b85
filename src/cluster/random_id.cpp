#include "cluster/random_id.h"

#include <unistd.h>

#include "base/error.h"

namespace hermod::cluster {

std::uint64_t random_id() {
  std::uint64_t id = 0;
  while (id == 0) {
    const int status = getentropy(&id, sizeof id);
    HERMOD_CHECK(status == 0);
  }
  return id;
}

}  // namespace hermod::cluster
