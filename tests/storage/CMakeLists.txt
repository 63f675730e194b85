hermod_test(storage hermod_storage)
