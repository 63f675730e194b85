find_package(CURL REQUIRED)
find_package(OpenSSL REQUIRED)
find_library(zookeeper_library zookeeper_mt REQUIRED)
pkg_check_modules(rdkafka REQUIRED IMPORTED_TARGET rdkafka)

hermod_library(cluster
  PUBLIC hermod_base hermod_ingest hermod_query hermod_table
  PRIVATE absl::cleanup absl::strings hermod_metrics hermod_proto hermod_wal CURL::libcurl
          OpenSSL::Crypto PkgConfig::rdkafka ${zookeeper_library})
