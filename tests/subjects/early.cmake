add_library(early_cases OBJECT early_cases.cpp)
target_link_libraries(early_cases PUBLIC GTest::gtest_main ${CMAKE_DL_LIBS})

add_library(standin_early_library SHARED early_standin.cpp)
target_link_libraries(standin_early_library PRIVATE standin_cuda ${CMAKE_DL_LIBS})
add_library(gpu_early_library SHARED early_library.cu)
set_source_files_properties(early_library.cu PROPERTIES COMPILE_OPTIONS -G)

foreach(machine standin gpu)
  add_executable(${machine}_early)
  target_link_libraries(${machine}_early PRIVATE early_cases ${machine}_early_library)
  gpuharness_attach(${machine}_early DEFAULTS "RECORD_ENV=SUBJECT_LINKED")
endforeach()

# ASan's runtime is what matters here, so the program is only linked with it.
add_executable(standin_early_asan)
target_link_libraries(standin_early_asan PRIVATE early_cases standin_early_library)
target_link_options(standin_early_asan PRIVATE -fsanitize=address)
gpuharness_attach(standin_early_asan)
