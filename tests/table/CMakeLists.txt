hermod_test(table hermod_fakes)
