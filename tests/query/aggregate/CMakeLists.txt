hermod_test(aggregate hermod_query hermod_sort)
