# What pip puts into the package beside its Python: the libraries, and the compiled binding.
find_package(Python 3.10 REQUIRED COMPONENTS
  Interpreter Development.Module ${SKBUILD_SABI_COMPONENT} NumPy)

set(package "${ANYSIZE_ROOT}/python/anysize")
add_custom_command(OUTPUT _core.c DEPFILE _core.c.dep DEPENDS "${package}/_core.pyx" VERBATIM
  COMMAND Python::Interpreter -m cython --depfile "${package}/_core.pyx"
    -o "${PROJECT_BINARY_DIR}/_core.c")

# By the stable ABI, one build serves every Python from 3.10. A free-threaded Python has none.
if(SKBUILD_SABI_VERSION)
  set(abi USE_SABI ${SKBUILD_SABI_VERSION})
endif()
Python_add_library(_core MODULE WITH_SOABI ${abi} "${PROJECT_BINARY_DIR}/_core.c")
target_link_libraries(_core PRIVATE anysize_shared Python::NumPy)
target_compile_definitions(_core PRIVATE NPY_NO_DEPRECATED_API=NPY_1_7_API_VERSION)
set_target_properties(_core PROPERTIES
  C_VISIBILITY_PRESET hidden INSTALL_RPATH $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>)

add_subdirectory(integrations/onnxruntime)
install(TARGETS _core anysize_onnxruntime DESTINATION anysize)

# A wheel holds no links, so each library is the one file that programs ask for.
install(TARGETS anysize_shared LIBRARY DESTINATION anysize NAMELINK_SKIP)
if(ANYSIZE_HAS_CUDA)
  install(TARGETS anysize_cuda_shared LIBRARY DESTINATION anysize NAMELINK_SKIP)
endif()
