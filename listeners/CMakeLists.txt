# The session, the adapters' halves inside the library, and the functions that the library exports.
_gpuharness_component(listeners FOLDER "${CMAKE_CURRENT_SOURCE_DIR}" EXCEPT injection.cpp preload.cpp
  USES gpuharness_debughooks)
target_include_directories(gpuharness_listeners PUBLIC include PRIVATE gtest/include catch2/include)
target_compile_definitions(gpuharness_listeners PRIVATE
  "GPUHARNESS_TOOL_FROM_LIBRARY=\"${gpuharness_lib_to_bin}/gpuharness\"")

# The library is shared and has a list of exports, so nothing in it can clash with the user's program.
add_library(gpuharness SHARED "$<TARGET_OBJECTS:gpuharness_listeners>")
add_library(gpuharness::gpuharness ALIAS gpuharness)
target_link_libraries(gpuharness PRIVATE gpuharness_debughooks)
target_link_options(gpuharness PRIVATE
  "-Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map" -Wl,-z,nodelete)
set_target_properties(gpuharness PROPERTIES
  SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY "${gpuharness_lib_output}" LINKER_LANGUAGE CXX
  LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map" LINK_DEPENDS_NO_SHARED ON)

# Each adapter's headers are in its own folder, and are installed together with the public ones.
foreach(folder include gtest/include benchmark/include catch2/include)
  target_include_directories(gpuharness SYSTEM INTERFACE
    "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/${folder}>")
  if(GPUHARNESS_INSTALL)
    install(DIRECTORY ${folder}/ TYPE INCLUDE)
  endif()
endforeach()
target_include_directories(gpuharness SYSTEM INTERFACE
  "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")

# This is a library of its own so that its constructor runs after all of libgpuharness's.
add_library(gpuharness_injection MODULE injection.cpp)
_gpuharness_own_code(gpuharness_injection)
target_link_libraries(gpuharness_injection PRIVATE gpuharness ${CMAKE_DL_LIBS})
set_target_properties(gpuharness_injection PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY "${gpuharness_lib_output}" DEBUG_POSTFIX "" INSTALL_RPATH "$ORIGIN")

# Its dlopen must end in a jump, which takes optimisation and which a sanitizer would prevent.
add_library(gpuharness_preload MODULE preload.cpp)
_gpuharness_own_code(gpuharness_preload)
target_compile_options(gpuharness_preload PRIVATE
  -O2 -foptimize-sibling-calls -fno-sanitize=all -fno-exceptions)
target_link_options(gpuharness_preload PRIVATE -fno-sanitize=all -Wl,--as-needed)
target_link_libraries(gpuharness_preload PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(gpuharness_preload PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY "${gpuharness_lib_output}" DEBUG_POSTFIX "")
# Whatever builds the command builds the injection library, and so this one too.
add_dependencies(gpuharness_injection gpuharness_preload)

# `gpuharness run --cases` lets Python find the pytest plugin in this folder, beside the libraries.
foreach(file __init__.py frames.py hooks.py library.py plugin.py workers.py)
  file(GENERATE OUTPUT "${gpuharness_lib_output}/gpuharness-python/gpuharness_pytest/${file}"
    INPUT "${CMAKE_CURRENT_SOURCE_DIR}/pytest/gpuharness_pytest/${file}")
endforeach()
if(GPUHARNESS_INSTALL)
  install(DIRECTORY pytest/gpuharness_pytest DESTINATION "${CMAKE_INSTALL_LIBDIR}/gpuharness-python"
    FILES_MATCHING PATTERN *.py PATTERN __pycache__ EXCLUDE)
endif()
