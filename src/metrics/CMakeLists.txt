find_package(prometheus-cpp REQUIRED)

hermod_library(metrics PUBLIC hermod_base PRIVATE prometheus-cpp::core)
