# A project that fetches anysize.
cmake_minimum_required(VERSION 3.19)
project(user CXX)

include(FetchContent)
FetchContent_Declare(anysize SOURCE_DIR "${ANYSIZE}")
FetchContent_MakeAvailable(anysize)

set(sources "${ANYSIZE}/tests/outside/built_with.c" "${README_PROGRAM}")
set_source_files_properties(${sources} PROPERTIES LANGUAGE CXX)
foreach(source IN LISTS sources)
  get_filename_component(name "${source}" NAME_WE)
  add_executable(${name} "${source}")
  target_link_libraries(${name} anysize::anysize)
endforeach()
