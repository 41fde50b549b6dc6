# anysize for add_subdirectory, FetchContent and pip. docs/building.md lists the options.
cmake_minimum_required(VERSION 3.19...3.31)

if(ESP_PLATFORM AND COMPONENT_DIR STREQUAL CMAKE_CURRENT_LIST_DIR)
  include("${CMAKE_CURRENT_LIST_DIR}/integrations/esp-idf/component.cmake")
  return()
endif()

include("${CMAKE_CURRENT_LIST_DIR}/cmake/library.cmake")
project(anysize VERSION ${ANYSIZE_VERSION} LANGUAGES C)

add_library(anysize STATIC)
add_library(anysize::anysize ALIAS anysize)
anysize_compile_into(anysize)
include(cmake/cuda.cmake)

if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  include(cmake/shared.cmake)
  if(SKBUILD)
    include(cmake/wheel.cmake)
  else()
    include(cmake/install.cmake)
  endif()
endif()
