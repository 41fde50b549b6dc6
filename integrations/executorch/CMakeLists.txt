# A program that links anysize::executorch has the kernels. Built alone, this folder also gives
# libanysize_executorch, which adds them to the runtime of ExecuTorch's Python package.
cmake_minimum_required(VERSION 3.19...3.31)
project(anysize_executorch C CXX)

if(NOT TARGET anysize::anysize)
  find_package(anysize CONFIG QUIET)
endif()
if(NOT TARGET anysize::anysize)
  add_subdirectory(../.. anysize EXCLUDE_FROM_ALL)
endif()

# From an archive, the linker would drop kernels that nothing calls by name.
add_library(anysize_kernels OBJECT call.cpp camera.cpp detection.cpp kernels.cpp search.cpp)
add_library(anysize::executorch ALIAS anysize_kernels)
target_compile_features(anysize_kernels PRIVATE cxx_std_17)
target_link_libraries(anysize_kernels PUBLIC anysize::anysize)

if(TARGET executorch_core)
  # ExecuTorch is built from source, in the same project.
  target_link_libraries(anysize_kernels PUBLIC executorch_core)
else()
  execute_process(COMMAND python3 -c "import executorch; print(*executorch.__path__, sep=';')"
    OUTPUT_VARIABLE package OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  find_package(executorch CONFIG REQUIRED HINTS ${package} PATH_SUFFIXES share/cmake)
  target_include_directories(anysize_kernels SYSTEM PRIVATE ${EXECUTORCH_INCLUDE_DIRS})
  target_compile_definitions(anysize_kernels PRIVATE ${EXECUTORCH_COMPILE_DEFINITIONS})
  target_link_directories(anysize_kernels PUBLIC "${EXECUTORCH_RUNTIME_LIBRARY_DIR}")
  target_link_libraries(anysize_kernels PUBLIC executorch executorch_threadpool)
endif()

if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set_target_properties(anysize_kernels PROPERTIES POSITION_INDEPENDENT_CODE ON)
  add_library(anysize_executorch MODULE)
  target_link_libraries(anysize_executorch PRIVATE anysize::executorch)
endif()
