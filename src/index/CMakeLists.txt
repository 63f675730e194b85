hermod_library(index
  PUBLIC hermod_base hermod_storage
  PRIVATE hermod_proto hermod_sort PkgConfig::hwy PkgConfig::utf8proc PkgConfig::zstd roaring)
