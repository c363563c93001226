# The gpuharness command. Each component may include only those that it names in USES.
_gpuharness_component(support USES gpuharness_os)
_gpuharness_component(frameworks USES gpuharness_protocol gpuharness_support)
_gpuharness_component(analysis USES gpuharness_settings gpuharness_journal gpuharness_support)
_gpuharness_component(results USES gpuharness_analysis gpuharness_frameworks gpuharness_debuginfo
  ${gpuharness_fmt} nlohmann_json::nlohmann_json ZLIB::ZLIB)
_gpuharness_component(inventory USES gpuharness_results)
_gpuharness_component(report USES gpuharness_inventory)
include(report/page/embed.cmake)
_gpuharness_component(debugger USES gpuharness_analysis gpuharness_protocol gpuharness_support
  ${gpuharness_fmt})
target_compile_definitions(gpuharness_debugger PRIVATE
  "GPUHARNESS_CUDA_BIN_DIR=\"${CUDAToolkit_BIN_DIR}\""
  "GPUHARNESS_LIBRARIES_FROM_TOOL=\"${gpuharness_bin_to_lib}\"")
_gpuharness_component(replay USES gpuharness_debugger gpuharness_results)
_gpuharness_component(ctest USES gpuharness_results)
_gpuharness_component(supervisor USES gpuharness_replay gpuharness_report gpuharness_ctest)
_gpuharness_component(commands USES gpuharness_supervisor)

# The argument parser is the slowest part to compile, so it is not optimised. It must then be linked
# last, or the whole command would use its unoptimised copies of the standard library's templates.
add_library(gpuharness_arguments STATIC arguments/main.cpp arguments/options.cpp)
_gpuharness_own_code(gpuharness_arguments)
_gpuharness_expose_headers(gpuharness_arguments PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}/arguments")
target_link_libraries(gpuharness_arguments PRIVATE CLI11::CLI11)
target_include_directories(gpuharness_arguments PRIVATE
  "$<TARGET_PROPERTY:gpuharness_commands,INTERFACE_INCLUDE_DIRECTORIES>")
target_compile_options(gpuharness_arguments PRIVATE -O0)
target_compile_definitions(gpuharness_arguments PRIVATE "GPUHARNESS_VERSION=\"${PROJECT_VERSION}\"")

add_executable(gpuharness_cli)
add_executable(gpuharness::cli ALIAS gpuharness_cli)
get_property(components DIRECTORY PROPERTY BUILDSYSTEM_TARGETS)
list(REMOVE_ITEM components gpuharness_arguments gpuharness_cli)
foreach(component IN LISTS components ITEMS
    gpuharness_protocol gpuharness_journal gpuharness_settings gpuharness_values gpuharness_os
    gpuharness_debuginfo gpuharness_capsule gpuharness_arguments)
  target_sources(gpuharness_cli PRIVATE "$<TARGET_OBJECTS:${component}>")
endforeach()
target_link_libraries(gpuharness_cli PRIVATE gpuharness_commands)

# The command starts two or three times in even the smallest ctest run, and loading the C++ library
# is much of each start. Some distributions do not install its static form.
include(CheckLinkerFlag)
set(static_runtime -static-libstdc++ -static-libgcc)
check_linker_flag(CXX "${static_runtime}" GPUHARNESS_HAS_STATIC_RUNTIME)
if(GPUHARNESS_HAS_STATIC_RUNTIME)
  target_link_options(gpuharness_cli PRIVATE ${static_runtime})
endif()

set_target_properties(gpuharness_cli PROPERTIES
  OUTPUT_NAME gpuharness EXPORT_NAME cli RUNTIME_OUTPUT_DIRECTORY "${gpuharness_bin_output}"
  DEBUG_POSTFIX "" INSTALL_RPATH_USE_LINK_PATH ON)
add_dependencies(gpuharness_cli gpuharness_probe gpuharness_capsule_runner gpuharness_injection)
