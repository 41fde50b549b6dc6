# A firmware that keeps anysize in a folder of its own.
cmake_minimum_required(VERSION 3.19)
project(firmware C)

add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:${PROCESSOR}>")
add_subdirectory("${ANYSIZE}" anysize)

add_executable(built_with "${ANYSIZE}/tests/outside/built_with.c")
target_link_libraries(built_with anysize::anysize)
add_executable(firmware "${ANYSIZE}/examples/firmware.c")
target_link_libraries(firmware anysize::anysize)
add_executable(offload "${ANYSIZE}/examples/offload.c")
target_link_libraries(offload anysize::cuda)
