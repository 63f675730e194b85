hermod_test(order hermod_query)
target_sources(test_order PRIVATE ${PROJECT_SOURCE_DIR}/tests/index/sample.cpp)
