hermod_test(http hermod_http hermod_ingest)
