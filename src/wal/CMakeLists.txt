hermod_library(wal PUBLIC hermod_base hermod_storage PRIVATE hermod_metrics PkgConfig::lz4)
