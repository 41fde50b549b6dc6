# libanysize_onnxruntime, which needs no other library. This folder builds alone, and in the wheel.
cmake_minimum_required(VERSION 3.19...3.31)
project(anysize_onnxruntime C)

if(NOT TARGET anysize::anysize)
  add_subdirectory(../.. anysize EXCLUDE_FROM_ALL)
endif()
find_package(Threads REQUIRED)

add_library(anysize_onnxruntime MODULE detection.c node.c registry.c resizing.c sampling.c)
target_link_libraries(anysize_onnxruntime PRIVATE anysize::anysize Threads::Threads)
set_target_properties(anysize_onnxruntime PROPERTIES C_STANDARD 11 C_VISIBILITY_PRESET hidden)
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  target_link_options(anysize_onnxruntime PRIVATE LINKER:--exclude-libs,ALL,--gc-sections)
endif()

if(NOT SKBUILD)
  install(TARGETS anysize_onnxruntime DESTINATION lib)
endif()
