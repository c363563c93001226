# Each folder here is one program, unit_<folder>, made from all of its files.
include(GoogleTest)
add_custom_target(unit_tests)

function(add_unit_tests folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(unit_${folder} ${sources})
  set_target_properties(unit_${folder} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_compile_options(unit_${folder} PRIVATE -O0)
  target_link_libraries(unit_${folder} PRIVATE ${ARGN} GTest::gmock GTest::gtest_main)
  gtest_discover_tests(unit_${folder} DISCOVERY_TIMEOUT 60 PROPERTIES LABELS unit)
  add_dependencies(unit_tests unit_${folder})
endfunction()

add_unit_tests(process gpuharness_listeners gpuharness_analysis)
set_source_files_properties(process/matchers_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_unit_tests(results gpuharness_report)
add_unit_tests(supervisor "$<TARGET_OBJECTS:gpuharness_replay>" gpuharness_supervisor)
add_unit_tests(ctest gpuharness_ctest)
