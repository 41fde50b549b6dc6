# A stand-in for the little of ESP-IDF's build that the component uses.
cmake_minimum_required(VERSION 3.19)
project(esp_idf C)

execute_process(COMMAND_ERROR_IS_FATAL ANY
  COMMAND "${CMAKE_COMMAND}" "-DCOMPONENT_DIR=${ANYSIZE}" -P "${PROJECT_SOURCE_DIR}/early.cmake")

set(ESP_PLATFORM 1)
set(COMPONENT_DIR "${ANYSIZE}")
function(idf_component_register)
  add_compile_options(${PROCESSOR} -Os -Wall -Werror=all)
  add_library(__idf_anysize INTERFACE)
  set(COMPONENT_LIB __idf_anysize PARENT_SCOPE)
endfunction()
add_subdirectory("${COMPONENT_DIR}" anysize)

add_executable(built_with "${ANYSIZE}/tests/outside/built_with.c")
target_compile_options(built_with PRIVATE ${PROCESSOR})
target_link_libraries(built_with __idf_anysize)
