hermod_test(sort hermod_sort)
