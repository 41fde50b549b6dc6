# ESP-IDF first reads each component as a script, to learn what it requires.
set(ESP_PLATFORM 1)
macro(idf_component_register)
  return()
endmacro()
include("${COMPONENT_DIR}/CMakeLists.txt")
