# cmake -DFOLDER=console/app -DCHART_JS=chart.min.js -DOUTPUT=console_files.cpp -P embed_console.cmake
# Writes the source file that defines console_files(), of http/console_files.h.

file(GLOB_RECURSE names RELATIVE ${FOLDER} ${FOLDER}/*)
list(REMOVE_ITEM names index.html)
list(TRANSFORM names PREPEND ${FOLDER}/ OUTPUT_VARIABLE files)
list(APPEND names chart.min.js)
list(APPEND files ${CHART_JS})

# Paths hold a digest of all the files, so a browser may keep them for good.
foreach(file ${files})
  file(SHA256 ${file} digest)
  string(APPEND digests ${digest})
endforeach()
string(SHA256 digest ${digests})
string(SUBSTRING ${digest} 0 12 digest)

function(append_entry path hex)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${hex}")
  set(entries "${entries}      {\"${path}\", \"${bytes}\"sv},\n" PARENT_SCOPE)
endfunction()

file(READ ${FOLDER}/index.html page)
string(REPLACE "\"console/" "\"console/${digest}/" page "${page}")
string(HEX "${page}" hex)
append_entry(/index.html "${hex}")

foreach(name file IN ZIP_LISTS names files)
  file(READ ${file} hex HEX)
  append_entry(/console/${digest}/${name} "${hex}")
endforeach()

file(WRITE ${OUTPUT} "#include \"http/console_files.h\"

std::span<const hermod::http::ConsoleFile> hermod::http::console_files() {
  using namespace std::string_view_literals;
  static constexpr ConsoleFile kFiles[] = {
${entries}  };
  return kFiles;
}
")
