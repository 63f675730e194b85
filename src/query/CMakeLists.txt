pkg_check_modules(crypto REQUIRED IMPORTED_TARGET libcrypto)

hermod_library(query
  PUBLIC hermod_base hermod_index hermod_sql hermod_table
  PRIVATE hermod_ingest hermod_metrics hermod_proto hermod_sort PkgConfig::crypto PkgConfig::hwy
          PkgConfig::re2 PkgConfig::simdjson PkgConfig::utf8proc)
