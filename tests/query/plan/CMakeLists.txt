hermod_test(plan hermod_query)
