# The whole repository is the ESP-IDF component, since the component manager copies only one folder.
# ESP-IDF first runs this as a script, which ends at idf_component_register.
idf_component_register()

include("${CMAKE_CURRENT_LIST_DIR}/../../cmake/library.cmake")
set(ANYSIZE_OPENMP no)
set(ANYSIZE_OPENBLAS no)
add_library(anysize STATIC)
anysize_compile_into(anysize)
target_link_libraries(${COMPONENT_LIB} INTERFACE anysize)
