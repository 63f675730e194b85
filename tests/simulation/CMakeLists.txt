hermod_test(simulation hermod_fakes)
