hermod_library(base
  PUBLIC fmt::fmt spdlog::spdlog absl::flat_hash_map absl::flat_hash_set absl::strings absl::time
         PkgConfig::xxhash Threads::Threads
  PRIVATE PkgConfig::utf8proc)
