# anysize::cuda: the GPU back end if nvcc is found, and else calls that only refuse. It is compiled
# only if something links it. nvcc is called directly, since CMake's own support for CUDA would
# have to be enabled by the topmost project.

# Sets the flags for machine code, and for PTX that later GPUs can take.
function(anysize_cuda_codes result)
  string(REPLACE "," ";" archs "${ANYSIZE_CUDA_ARCHS}")
  if(archs STREQUAL "auto")
    execute_process(COMMAND "${CUDAToolkit_NVCC_EXECUTABLE}" --list-gpu-code OUTPUT_VARIABLE known)
    string(REGEX MATCHALL "[0-9]+" known "${known}")
    list(JOIN known "|" known)
    anysize_get(archs cuda_archs)
    list(FILTER archs INCLUDE REGEX "^(${known})$")
  elseif(NOT archs MATCHES "^[0-9;]+$")
    message(FATAL_ERROR "ANYSIZE_CUDA_ARCHS=${ANYSIZE_CUDA_ARCHS}: give numbers, such as 75,86,90")
  endif()
  list(SORT archs COMPARE NATURAL)
  list(GET archs 0 oldest)
  list(JOIN archs ",sm_" codes)
  set(${result} -arch=compute_${oldest} -code=sm_${codes},compute_${oldest} PARENT_SCOPE)
endfunction()

function(anysize_compile_cuda_into target)
  anysize_get(flags flags nvcc)
  anysize_cuda_codes(codes)
  separate_arguments(more UNIX_COMMAND "${ANYSIZE_NVCCFLAGS}")
  list(APPEND flags ${codes} ${more} ${ANYSIZE_PRIVATE_FLAGS} "-I${ANYSIZE_ROOT}/cuda")
  file(GLOB_RECURSE headers "${ANYSIZE_ROOT}/cuda/*h" "${ANYSIZE_ROOT}/include/*.h"
    "${ANYSIZE_ROOT}/src/*.h" "${ANYSIZE_ROOT}/simd/*.h")
  anysize_keys(groups cuda)
  foreach(group IN LISTS groups)
    anysize_real_bits(widths TRUE cuda ${group})
    anysize_get(files cuda ${group} files)
    foreach(file IN LISTS files)
      anysize_stem(stem ${file})
      foreach(bits IN LISTS widths)
        set(object "${CMAKE_CURRENT_BINARY_DIR}/cuda_${stem}_f${bits}.o")
        add_custom_command(OUTPUT "${object}" DEPENDS "${ANYSIZE_ROOT}/${file}" ${headers} VERBATIM
          COMMAND "${CUDAToolkit_NVCC_EXECUTABLE}" -c ${flags} -DASZ_KERNEL_ISA=cuda
            -DASZ_REAL_BITS=${bits} "${ANYSIZE_ROOT}/${file}" -o "${object}")
        target_sources(${target} PRIVATE "${object}")
      endforeach()
    endforeach()
  endforeach()
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE C)
endfunction()

add_library(anysize_cuda STATIC EXCLUDE_FROM_ALL)
add_library(anysize::cuda ALIAS anysize_cuda)

anysize_wish(wish ANYSIZE_CUDA)
set(ANYSIZE_HAS_CUDA FALSE)
if(wish STREQUAL "yes" OR (wish STREQUAL "auto" AND NOT CMAKE_CROSSCOMPILING))
  find_package(CUDAToolkit 12 QUIET)
  if(CUDAToolkit_FOUND AND CUDAToolkit_NVCC_EXECUTABLE)
    set(ANYSIZE_HAS_CUDA TRUE)
  endif()
endif()
anysize_require(ANYSIZE_CUDA ${ANYSIZE_HAS_CUDA})

set(ANYSIZE_CUDA_LIBRARIES "")
if(ANYSIZE_HAS_CUDA)
  anysize_compile_cuda_into(anysize_cuda)
  anysize_get(ANYSIZE_CUDA_LIBRARIES cuda_libraries)
  list(TRANSFORM ANYSIZE_CUDA_LIBRARIES PREPEND -l)
  # cuBLAS is loaded when a GPU is opened, and found by this path.
  list(PREPEND ANYSIZE_CUDA_LIBRARIES
    "-L${CUDAToolkit_LIBRARY_DIR}" "-Wl,-rpath,${CUDAToolkit_LIBRARY_DIR}")
else()
  anysize_add_copy(anysize_cuda cuda_absent cuda/absent.c ${ANYSIZE_PRIVATE_FLAGS})
  set_target_properties(anysize_cuda PROPERTIES
    POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
endif()
target_link_libraries(anysize_cuda INTERFACE anysize ${ANYSIZE_CUDA_LIBRARIES})
