hermod_test(sql hermod_query hermod_ingest hermod_sql)
