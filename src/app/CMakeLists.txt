find_package(tomlplusplus REQUIRED)
pkg_check_modules(libedit REQUIRED IMPORTED_TARGET libedit)

hermod_library(app
  PUBLIC hermod_base hermod_cluster hermod_http hermod_ingest
  PRIVATE hermod_metrics hermod_proto hermod_query hermod_sql hermod_table PkgConfig::libedit
          PkgConfig::simdjson PkgConfig::utf8proc tomlplusplus::tomlplusplus)
set_source_files_properties(command_line.cpp PROPERTIES
  COMPILE_DEFINITIONS HERMOD_VERSION="${PROJECT_VERSION}"
  # It runs once, and optimising CLI11 would take longer than any other file.
  COMPILE_OPTIONS -O0
  SKIP_PRECOMPILE_HEADERS ON)

# Sanitizers bring their own allocator.
if(NOT HERMOD_SANITIZER)
  pkg_check_modules(jemalloc REQUIRED IMPORTED_TARGET jemalloc)
  target_link_libraries(hermod_app PRIVATE PkgConfig::jemalloc)
  set_source_files_properties(allocator.cpp PROPERTIES COMPILE_DEFINITIONS HERMOD_JEMALLOC)
endif()

add_executable(hermod main.cpp)
target_link_libraries(hermod PRIVATE hermod_app)
set_target_properties(hermod PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS hermod)
