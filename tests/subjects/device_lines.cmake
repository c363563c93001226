add_executable(device_lines_reader device_lines_reader.cpp)
target_link_libraries(device_lines_reader PRIVATE gpuharness_debuginfo)

# Makes device_lines_NAME.cubin with the given options of nvcc.
function(add_device_lines_cubin name)
  set(cubin "${CMAKE_CURRENT_BINARY_DIR}/device_lines_${name}.cubin")
  if(CMAKE_CUDA_HOST_COMPILER)
    set(host_compiler -ccbin "${CMAKE_CUDA_HOST_COMPILER}")
  endif()
  add_custom_command(OUTPUT "${cubin}"
    COMMAND "${CMAKE_CUDA_COMPILER}" -cubin ${ARGN} ${host_compiler} "-I${PROJECT_SOURCE_DIR}"
      "${CMAKE_CURRENT_SOURCE_DIR}/device_lines.cu" -o "${cubin}"
    DEPENDS device_lines.cu stop_cases.cuh VERBATIM)
  target_sources(device_lines_reader PRIVATE "${cubin}")
endfunction()

# Cubins for sm_75 keep a relocation's addend in the relocated bytes, and later ones beside them.
add_device_lines_cubin(sm_75 -arch=sm_75 -lineinfo)
add_device_lines_cubin(sm_90 -arch=sm_90 -lineinfo)
add_device_lines_cubin(relocatable -arch=sm_80 -lineinfo -rdc=true)
add_device_lines_cubin(unoptimised -arch=sm_90 -G)
add_device_lines_cubin(plain -arch=sm_90)
