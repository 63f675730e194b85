hermod_library(sort PUBLIC hermod_base hermod_storage PRIVATE PkgConfig::hwy)
