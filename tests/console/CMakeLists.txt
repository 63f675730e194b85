# Needs Node.js, Chromium and console/node_modules, which ./dev test installs.
add_test(NAME console COMMAND node ${PROJECT_SOURCE_DIR}/console/tests/console.test.js)
set_tests_properties(console PROPERTIES ENVIRONMENT BUILD_DIR=${PROJECT_BINARY_DIR} PROCESSORS 2)
