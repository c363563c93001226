# Builds the tests and examples for this machine's GPU. CMake's "native" fails where there is none.
execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
  OUTPUT_VARIABLE capabilities ERROR_QUIET TIMEOUT 20)
string(REGEX MATCHALL "[0-9]+\\.[0-9]" capabilities "${capabilities}")
string(REPLACE "." "" capabilities "${capabilities}")
list(REMOVE_DUPLICATES capabilities)
if(NOT capabilities)
  set(capabilities 75)
endif()
set(CMAKE_CUDA_ARCHITECTURES "${capabilities}" CACHE STRING "CUDA architectures")
