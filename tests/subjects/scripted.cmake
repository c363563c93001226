# One program twice, so that tests can compare what CTest does with and without gpuharness.
add_library(scripted_cases OBJECT scripted_cases.cpp)
target_link_libraries(scripted_cases PUBLIC GTest::gtest)
foreach(program scripted_plain scripted_attached)
  add_executable(${program})
  target_link_libraries(${program} PRIVATE scripted_cases)
endforeach()
gpuharness_attach(scripted_attached)
