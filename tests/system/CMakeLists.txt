find_package(Python3 REQUIRED COMPONENTS Interpreter)

add_executable(kafka_broker kafka_broker.cpp)
target_link_libraries(kafka_broker PRIVATE hermod_ingest)
add_executable(store_shell store_shell.cpp)
target_link_libraries(store_shell PRIVATE hermod_storage)
set_target_properties(kafka_broker store_shell PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

file(GLOB suites CONFIGURE_DEPENDS test_*.py)
foreach(suite ${suites})
  cmake_path(GET suite STEM module)
  string(REPLACE test_ system_ name ${module})
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest system.${module}
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tests)
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "\nOK \\(skipped="
    ENVIRONMENT "BUILD_DIR=${PROJECT_BINARY_DIR};SANITIZER=${HERMOD_SANITIZER}")
endforeach()
