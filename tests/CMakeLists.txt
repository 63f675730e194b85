find_package(GTest REQUIRED)

# Tests spend their time in the libraries, so optimising them would only slow the build.
add_compile_options(-O0)

hermod_precompile(test_pch HEADERS library_pch.h test_pch.h LIBRARIES fmt::fmt GTest::gmock)

# Every folder with a CMakeLists.txt is one test program.
file(GLOB_RECURSE lists CONFIGURE_DEPENDS */CMakeLists.txt)
list(REMOVE_ITEM lists ${CMAKE_CURRENT_LIST_FILE})
foreach(list ${lists})
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
