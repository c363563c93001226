add_executable(process_cases process_cases.cpp)
target_link_libraries(process_cases PRIVATE GTest::gtest_main)
gpuharness_attach(process_cases)

# A program that has this library preloaded looks as if it were linked with MPI.
file(CONFIGURE OUTPUT mpi_symbol.cpp CONTENT "extern \"C\" int MPI_Init() { return 0; }\n")
add_library(mpi_symbol MODULE "${CMAKE_CURRENT_BINARY_DIR}/mpi_symbol.cpp")

add_library(ptracer_witness MODULE ptracer_witness.cpp)
