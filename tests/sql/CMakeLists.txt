hermod_test(sql hermod_query hermod_ingest hermod_proto hermod_sql PkgConfig::re2)
