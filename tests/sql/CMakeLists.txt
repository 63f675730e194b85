hermod_test(sql hermod_sql)
