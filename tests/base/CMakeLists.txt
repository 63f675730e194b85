hermod_test(base hermod_base)
