hermod_test(ingest hermod_ingest hermod_fakes)
