find_package(Boost 1.81 CONFIG REQUIRED)
find_package(OpenSSL 3 REQUIRED)

hermod_library(http
  PUBLIC hermod_base hermod_query
  PRIVATE hermod_cluster hermod_console hermod_ingest hermod_metrics hermod_sql Boost::headers OpenSSL::SSL
          PkgConfig::re2 PkgConfig::simdjson)
