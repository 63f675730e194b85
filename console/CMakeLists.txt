# hermod_console holds the files of app/, and Chart.js from its package.
find_file(HERMOD_CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED
          DOC "Chart.js 3, as in Debian's libjs-chart.js")

set(script ${PROJECT_SOURCE_DIR}/cmake/embed_console.cmake)
file(GLOB_RECURSE files CONFIGURE_DEPENDS app/*)
add_custom_command(OUTPUT console_files.cpp
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/app -DCHART_JS=${HERMOD_CHART_JS}
          -DOUTPUT=console_files.cpp -P ${script}
  DEPENDS ${files} ${HERMOD_CHART_JS} ${script}
  VERBATIM)

add_library(hermod_console STATIC console_files.cpp)
target_include_directories(hermod_console PRIVATE ${PROJECT_SOURCE_DIR}/src)
