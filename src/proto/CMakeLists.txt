# Generated headers are included as "proto/NAME.pb.h", as system headers: they are not ours to lint.
set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
file(GLOB definitions CONFIGURE_DEPENDS *.proto)
foreach(definition ${definitions})
  cmake_path(GET definition STEM name)
  set(outputs ${generated}/proto/${name}.pb.cc ${generated}/proto/${name}.pb.h)
  add_custom_command(
    OUTPUT ${outputs}
    COMMAND protobuf::protoc --cpp_out=${generated} -I${PROJECT_SOURCE_DIR}/src ${definition}
    DEPENDS ${definition})
  list(APPEND sources ${outputs})
endforeach()

add_library(hermod_proto STATIC ${sources})
target_include_directories(hermod_proto SYSTEM PUBLIC ${generated})
target_link_libraries(hermod_proto PUBLIC protobuf::libprotobuf)
