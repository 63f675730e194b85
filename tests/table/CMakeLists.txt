hermod_test(table hermod_fakes hermod_proto)
