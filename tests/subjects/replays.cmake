# gpu_faults_asan has AddressSanitizer's runtime, which is all that disturbs a replay. Its code is
# not instrumented, so it needs no second compilation.
include(CheckLinkerFlag)
check_linker_flag(CXX -fsanitize=address GPUHARNESS_HAS_ASAN)
if(GPUHARNESS_HAS_ASAN)
  add_executable(gpu_faults_asan)
  target_link_libraries(gpu_faults_asan PRIVATE portable_cases cuda_cases device_cuda)
  target_link_options(gpu_faults_asan PRIVATE $<HOST_LINK:-fsanitize=address>)
  gpuharness_attach(gpu_faults_asan)
endif()
