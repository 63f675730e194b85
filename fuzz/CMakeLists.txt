# Each source here is one libFuzzer program, which ./dev fuzz builds and runs.
file(GLOB fuzzers CONFIGURE_DEPENDS *.cpp)

if(NOT HERMOD_SANITIZER MATCHES fuzzer)
  # Never built. It tells the linter how these files are compiled.
  add_library(fuzzers OBJECT EXCLUDE_FROM_ALL ${fuzzers})
  target_link_libraries(fuzzers PRIVATE hermod_base)
  return()
endif()

# The parsers alone, without the libraries that their folders need for other work.
set(patterns
    index/*.cpp index/format/*.cpp index/search/*.cpp index/write/*.cpp
    ingest/format/csv_*.cpp ingest/format/json_*.cpp ingest/format/line_pattern.cpp
    ingest/format/logfmt_*.cpp ingest/format/text_*.cpp ingest/format/transcoder.cpp ingest/row/*.cpp
    sort/key_*.cpp sort/order*.cpp sort/words.cpp
    storage/block_cache.cpp storage/paged_file.cpp wal/doclist_codec.cpp wal/frame.cpp)
list(TRANSFORM patterns PREPEND ${PROJECT_SOURCE_DIR}/src/)
file(GLOB sources CONFIGURE_DEPENDS ${patterns})
list(FILTER sources EXCLUDE REGEX "/merge_")
add_library(fuzzed STATIC ${sources})
target_precompile_headers(fuzzed REUSE_FROM library_pch)
target_link_libraries(fuzzed PUBLIC
  hermod_base hermod_proto hermod_sql PkgConfig::hwy PkgConfig::lz4 PkgConfig::re2
  PkgConfig::simdjson PkgConfig::utf8proc PkgConfig::zstd roaring)

add_custom_target(fuzzers)
foreach(fuzzer ${fuzzers})
  cmake_path(GET fuzzer STEM name)
  add_executable(fuzz_${name} ${fuzzer})
  target_precompile_headers(fuzz_${name} REUSE_FROM library_pch)
  target_link_libraries(fuzz_${name} PRIVATE fuzzed)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${name})
endforeach()
