# Stand-ins for the disk and the clock, and a database on top of them.
add_library(hermod_fakes STATIC simulated_file_system.cpp table_rows.cpp)
target_include_directories(hermod_fakes PUBLIC ${PROJECT_SOURCE_DIR}/tests)
# The simulation spends much of its time here.
target_compile_options(hermod_fakes PRIVATE -O1)
target_link_libraries(hermod_fakes PUBLIC hermod_table)
