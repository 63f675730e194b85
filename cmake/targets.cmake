add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -Werror)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # g++ 12 raises these on correct uses of std::string, std::optional and std::variant.
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
  # It takes sources that are compiled together for headers.
  add_compile_options(-Wno-subobject-linkage)
endif()
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  # The floor is SSE4.2 and POPCNT. Kernels choose wider vectors at run time.
  add_compile_options(-march=x86-64-v2)
endif()

set(HERMOD_SANITIZER "" CACHE STRING "What to pass to -fsanitize, such as thread")
if(HERMOD_SANITIZER)
  add_compile_options(-fsanitize=${HERMOD_SANITIZER} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer -Og -g1)
  add_link_options(-fsanitize=${HERMOD_SANITIZER})
endif()

add_library(c11_threads OBJECT EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/cmake/c11_threads.cpp)
if(HERMOD_SANITIZER STREQUAL thread)
  link_libraries(c11_threads)
endif()

if(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
  # Lets ccache see that a source uses a precompiled header.
  add_compile_options(-fpch-preprocess)
endif()

# hermod_precompile(NAME HEADERS headers... LIBRARIES libraries...)
# Makes a precompiled header for other targets to reuse. It only fits under the macros that it was
# compiled with, so it needs the libraries of its headers.
function(hermod_precompile name)
  cmake_parse_arguments(arg "" "" "HEADERS;LIBRARIES" ${ARGN})
  list(TRANSFORM arg_HEADERS PREPEND ${PROJECT_SOURCE_DIR}/cmake/)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/empty.cpp CONTENT "")
  add_library(${name} OBJECT ${PROJECT_BINARY_DIR}/empty.cpp)
  target_precompile_headers(${name} PRIVATE ${arg_HEADERS})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES})
endfunction()

hermod_precompile(library_pch HEADERS library_pch.h LIBRARIES fmt::fmt)

# hermod_compile_together(TARGET)
# Compiles the sources of each folder a few at a time, which halves a cold build: most of a small
# file's time goes on its headers. So names local to a file must be unique within its folder.
function(hermod_compile_together target)
  set(sources_per_unit 10)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${HERMOD_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME folder)
    math(EXPR unit "(${seen_in_${folder}} + 0) / ${sources_per_unit}")
    math(EXPR seen_in_${folder} "${seen_in_${folder}} + 1")
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder}_${unit})
  endforeach()
endfunction()

# hermod_library(NAME [PUBLIC libraries...] [PRIVATE libraries...])
# Makes hermod_NAME of every source under the calling folder.
function(hermod_library name)
  cmake_parse_arguments(arg "" "" "PUBLIC;PRIVATE" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(hermod_${name} STATIC ${sources})
  target_include_directories(hermod_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(hermod_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  target_precompile_headers(hermod_${name} REUSE_FROM library_pch)
  hermod_compile_together(hermod_${name})
endfunction()

# hermod_test(NAME libraries...)
# Makes the program test_NAME of the sources in the calling folder.
function(hermod_test name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(test_${name} ${sources})
  target_include_directories(test_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(test_${name} PRIVATE ${ARGN} GTest::gmock GTest::gtest_main)
  target_precompile_headers(test_${name} REUSE_FROM test_pch)
  hermod_compile_together(test_${name})
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME ${name} COMMAND test_${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()
