hermod_test(index hermod_index PkgConfig::hwy)
