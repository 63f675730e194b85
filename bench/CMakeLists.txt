# Built by ./dev bench only.
find_package(SQLite3 REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS programs/*.cpp)
add_executable(hermod-bench EXCLUDE_FROM_ALL ${sources})
target_include_directories(hermod-bench PRIVATE ${PROJECT_SOURCE_DIR}/bench)
target_link_libraries(hermod-bench PRIVATE hermod_app hermod_http hermod_ingest hermod_query SQLite::SQLite3)
target_compile_definitions(hermod-bench PRIVATE HERMOD_PROGRAM="$<TARGET_FILE:hermod>")
set_target_properties(hermod-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(hermod-bench hermod)
