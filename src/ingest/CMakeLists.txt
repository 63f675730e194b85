find_package(ZLIB REQUIRED)
pkg_check_modules(rdkafka REQUIRED IMPORTED_TARGET rdkafka)

hermod_library(ingest
  PUBLIC hermod_base hermod_table
  PRIVATE hermod_metrics hermod_proto PkgConfig::hwy PkgConfig::rdkafka PkgConfig::re2
          PkgConfig::simdjson PkgConfig::utf8proc PkgConfig::zstd ZLIB::ZLIB)
