# Shared, with a list of exports, so that nothing in it can clash with the user's program.
add_library(gpuharness SHARED
  ctest_resources.cpp runtime.cpp session.cpp session_start.cpp benchmark/benchmark_names.cpp
  benchmark/timed_loops.cpp gtest/case_picker.cpp gtest/regions.cpp)
add_library(gpuharness::gpuharness ALIAS gpuharness)
_gpuharness_own_code(gpuharness)
_gpuharness_expose_headers(gpuharness PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
target_include_directories(gpuharness SYSTEM INTERFACE
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>"
  "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_include_directories(gpuharness PRIVATE include)
target_link_libraries(gpuharness PRIVATE gpuharness_debughooks)
target_link_options(gpuharness PRIVATE
  "-Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map" -Wl,-z,nodelete)
set_target_properties(gpuharness PROPERTIES
  SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY "${gpuharness_lib_output}"
  LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map" LINK_DEPENDS_NO_SHARED ON)
target_compile_definitions(gpuharness PRIVATE
  "GPUHARNESS_TOOL_FROM_LIBRARY=\"${gpuharness_lib_to_bin}/gpuharness\"")

# A library of its own, so that its constructor runs after all of the other's.
add_library(gpuharness_injection MODULE injection.cpp)
_gpuharness_own_code(gpuharness_injection)
target_link_libraries(gpuharness_injection PRIVATE gpuharness ${CMAKE_DL_LIBS})
set_target_properties(gpuharness_injection PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY "${gpuharness_lib_output}" DEBUG_POSTFIX "" INSTALL_RPATH "$ORIGIN")
