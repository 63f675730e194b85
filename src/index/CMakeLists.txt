hermod_library(index
  PUBLIC hermod_base hermod_storage
  PRIVATE hermod_proto hermod_sort PkgConfig::hwy PkgConfig::utf8proc PkgConfig::zstd roaring)
# Highway includes it once for each instruction set.
set_source_files_properties(format/lane_packing.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
