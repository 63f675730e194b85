pkg_check_modules(rdkafka REQUIRED IMPORTED_TARGET rdkafka)

hermod_test(cluster hermod_cluster hermod_proto PkgConfig::rdkafka)
