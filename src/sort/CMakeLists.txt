hermod_library(sort PUBLIC hermod_base hermod_storage PRIVATE PkgConfig::hwy)
# Highway includes it once for each instruction set.
set_source_files_properties(key_kernels.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
