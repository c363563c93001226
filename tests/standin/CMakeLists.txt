add_library(standin_cuda SHARED driver.cpp transfers.cpp)
# Valgrind 3.19 cannot read clang's DWARF 5.
target_compile_options(standin_cuda PRIVATE -O0 -gdwarf-4)
target_link_options(standin_cuda PRIVATE -Wl,-Bsymbolic)
set_target_properties(standin_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1)

add_library(standin_cupti SHARED cupti.cpp)
target_link_libraries(standin_cupti PRIVATE standin_cuda)
set_target_properties(standin_cupti PROPERTIES OUTPUT_NAME cupti)

add_library(standin_debugger SHARED debugger_library.cpp)
set_target_properties(standin_debugger PROPERTIES OUTPUT_NAME cudadebugger SOVERSION 1)

add_library(standin_nvml SHARED nvml.cpp)
set_target_properties(standin_nvml PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1)
