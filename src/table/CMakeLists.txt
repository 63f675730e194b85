pkg_check_modules(rocksdb REQUIRED IMPORTED_TARGET rocksdb)

hermod_library(table
  PUBLIC hermod_base hermod_storage hermod_sort hermod_index
  PRIVATE absl::cleanup absl::inlined_vector hermod_metrics hermod_proto hermod_wal PkgConfig::rocksdb)
