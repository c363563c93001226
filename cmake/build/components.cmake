# Thread-local storage is otherwise a function call in a shared library, several times a launch.
include(CheckCXXCompilerFlag)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  check_cxx_compiler_flag(-mtls-dialect=gnu2 GPUHARNESS_HAS_TLS_DESCRIPTORS)
endif()

# Compile settings for gpuharness's own code. None of them reaches a user's target.
function(_gpuharness_own_code target)
  target_compile_features(${target} PRIVATE cxx_std_20)
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
    CXX_SCAN_FOR_MODULES OFF
    # Several times faster, for the projects that build this with their own. Names in anonymous
    # namespaces must therefore be unique within a target.
    UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${GPUHARNESS_WERROR}>:-Werror>
    # The launch path must be fast even if the enclosing project has no build type.
    $<$<CONFIG:>:-O2> $<$<BOOL:${GPUHARNESS_HAS_TLS_DESCRIPTORS}>:-mtls-dialect=gnu2>)
endfunction()

# The quick preset parses the standard library's headers once for all components, as do the tests
# that build them again under a sanitizer. Other builds do not, so that they notice a missing #include.
if(gpuharness_unit_tests_only)
  set(_gpuharness_precompile ON)
endif()
if(_gpuharness_precompile)
  file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/empty.cpp" CONTENT "")
  add_library(gpuharness_precompiled OBJECT "${PROJECT_BINARY_DIR}/empty.cpp")
  _gpuharness_own_code(gpuharness_precompiled)
  target_precompile_headers(gpuharness_precompiled PRIVATE <algorithm> <chrono> <filesystem>
    <functional> <map> <memory> <mutex> <optional> <set> <string> <thread> <vector>)
endif()

# Lets `target`, and whatever links it, include the headers in `folder`. The top of the source tree
# is on no include path, so a file can include only what its target links. That is how the layers
# of docs/architecture.md are enforced.
function(_gpuharness_expose_headers target visibility folder)
  set(view "${gpuharness_BINARY_DIR}/headers/${target}")
  cmake_path(RELATIVE_PATH folder BASE_DIRECTORY "${gpuharness_SOURCE_DIR}" OUTPUT_VARIABLE relative)
  set(link "${view}/${relative}")
  cmake_path(GET link PARENT_PATH parent)
  file(MAKE_DIRECTORY "${parent}")
  file(CREATE_LINK "${folder}" "${link}" SYMBOLIC)
  target_include_directories(${target} ${visibility} "${view}")
endfunction()

# Makes the static library gpuharness_<name> from every .cpp file in and below a folder. FOLDER is
# <name> unless it is given. USES lists the only libraries whose headers those files may include.
function(_gpuharness_component name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "FOLDER" "USES;EXCEPT")
  if(NOT arg_FOLDER)
    set(arg_FOLDER ${name})
  endif()
  cmake_path(ABSOLUTE_PATH arg_FOLDER OUTPUT_VARIABLE folder)
  string(REGEX REPLACE "[[*?]" "?" pattern "${folder}") # The path itself may hold wildcards.
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${folder}" "${pattern}/*.cpp")
  list(REMOVE_ITEM sources "" ${arg_EXCEPT})
  list(TRANSFORM sources PREPEND "${folder}/")
  add_library(gpuharness_${name} STATIC ${sources})
  _gpuharness_own_code(gpuharness_${name})
  _gpuharness_expose_headers(gpuharness_${name} PUBLIC "${folder}")
  if(_gpuharness_precompile)
    target_precompile_headers(gpuharness_${name} REUSE_FROM gpuharness_precompiled)
  endif()
  target_link_libraries(gpuharness_${name} PUBLIC ${arg_USES})
endfunction()

# The library finds the command by a relative path, so the build tree is laid out as an installation.
file(RELATIVE_PATH gpuharness_lib_to_bin "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_BINDIR}")
file(RELATIVE_PATH gpuharness_bin_to_lib "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
set(tree "${PROJECT_BINARY_DIR}$<$<BOOL:${multi_config}>:/$<CONFIG>>")
file(RELATIVE_PATH gpuharness_lib_dir "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_FULL_LIBDIR}")
file(RELATIVE_PATH gpuharness_bin_dir "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_FULL_BINDIR}")
set(gpuharness_lib_output "${tree}/${gpuharness_lib_dir}")
set(gpuharness_bin_output "${tree}/${gpuharness_bin_dir}")
