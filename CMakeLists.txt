cmake_minimum_required(VERSION 3.25)
project(hermod VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
# Loops are vectorised as at -O3, without its cost in build time. No strict aliasing, since a
# 64-bit slot may be written as an integer and read as a double.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -fvect-cost-model=dynamic -fno-strict-aliasing -DNDEBUG")

option(HERMOD_TESTS "Build the tests, and the benchmarks on request" ON)
option(HERMOD_UNITY "Compile several sources at once; OFF rebuilds one edited file sooner" ON)

include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

# Lowest first: a folder includes only folders before it.
foreach(folder base proto metrics storage sort index wal table sql ingest query cluster http app)
  add_subdirectory(src/${folder})
endforeach()
add_subdirectory(console)

add_subdirectory(packaging)

if(HERMOD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
add_subdirectory(fuzz)
