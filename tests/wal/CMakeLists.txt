hermod_test(wal hermod_wal hermod_fakes)
