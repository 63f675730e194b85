pkg_check_modules(crypto REQUIRED IMPORTED_TARGET libcrypto)

hermod_library(query
  PUBLIC hermod_base hermod_index
         $<TARGET_NAME_IF_EXISTS:hermod_sql> $<TARGET_NAME_IF_EXISTS:hermod_table>
  PRIVATE hermod_proto PkgConfig::crypto PkgConfig::hwy PkgConfig::re2 PkgConfig::simdjson
          PkgConfig::utf8proc
          $<TARGET_NAME_IF_EXISTS:hermod_sort> $<TARGET_NAME_IF_EXISTS:hermod_metrics>
          $<TARGET_NAME_IF_EXISTS:hermod_ingest>)
