# Shared libraries of the archives' own objects. Only SCons makes a DLL.
function(anysize_add_shared archive)
  get_target_property(compiled ${archive} SOURCES)
  list(FILTER compiled INCLUDE REGEX "\\.o$")
  add_library(${archive}_shared SHARED $<TARGET_OBJECTS:${archive}> ${compiled})
  add_dependencies(${archive}_shared ${archive})
  target_include_directories(${archive}_shared INTERFACE "${ANYSIZE_ROOT}/include")
  # Public structs never grow, so the version of the ABI never changes.
  set_target_properties(${archive}_shared PROPERTIES
    OUTPUT_NAME ${archive} SOVERSION 0 LINKER_LANGUAGE C)
endfunction()

if(UNIX)
  anysize_add_shared(anysize)
  target_link_libraries(anysize_shared PRIVATE
    $<TARGET_PROPERTY:anysize,INTERFACE_LINK_LIBRARIES>)

  # Public calls go to libanysize.so; the hidden helpers are private copies from the archive.
  anysize_add_shared(anysize_cuda)
  target_link_libraries(anysize_cuda_shared PRIVATE
    anysize_shared anysize ${ANYSIZE_CUDA_LIBRARIES})
  if(NOT APPLE)
    target_link_options(anysize_cuda_shared PRIVATE LINKER:--exclude-libs,ALL)
    set_target_properties(anysize_cuda_shared PROPERTIES INSTALL_RPATH $ORIGIN)
  endif()
endif()
