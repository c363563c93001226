# Nothing is downloaded. A target that an enclosing project has already defined is used as it is.
function(_gpuharness_need target package debian_package)
  if(NOT TARGET ${target})
    find_package(${package} ${ARGN} QUIET)
  endif()
  if(NOT TARGET ${target})
    message(FATAL_ERROR "gpuharness needs ${package} ${ARGN}. Install it (Debian and Ubuntu: "
      "${debian_package}) or add its prefix to CMAKE_PREFIX_PATH.")
  endif()
endfunction()

_gpuharness_need(nlohmann_json::nlohmann_json nlohmann_json nlohmann-json3-dev 3.10)
_gpuharness_need(CLI11::CLI11 CLI11 libcli11-dev 2.1)
_gpuharness_need(fmt::fmt fmt libfmt-dev 9)
_gpuharness_need(ZLIB::ZLIB ZLIB zlib1g-dev)
find_package(Threads REQUIRED)

# As headers, so that a packaged command runs where another version of fmt is installed, or none.
set(gpuharness_fmt fmt::fmt)
if(TARGET fmt::fmt-header-only)
  set(gpuharness_fmt fmt::fmt-header-only)
endif()

# Only the toolkit's headers are used: the driver and CUPTI are loaded at run time.
find_package(CUDAToolkit 12 REQUIRED)
set(toolkit_roots "${CUDAToolkit_LIBRARY_ROOT}" "${CUDAToolkit_BIN_DIR}/..")
find_path(GPUHARNESS_CUPTI_INCLUDE_DIR cupti.h
  HINTS ${CUDAToolkit_INCLUDE_DIRS} ${toolkit_roots} PATH_SUFFIXES extras/CUPTI/include include)
if(NOT GPUHARNESS_CUPTI_INCLUDE_DIR)
  message(FATAL_ERROR "gpuharness needs CUPTI's headers, and cupti.h is not in the CUDA toolkit at "
    "${CUDAToolkit_BIN_DIR}. Install cuda-cupti-dev, or set GPUHARNESS_CUPTI_INCLUDE_DIR.")
endif()
find_library(GPUHARNESS_CUPTI_LIBRARY cupti
  HINTS "${CUDAToolkit_LIBRARY_DIR}" ${toolkit_roots} PATH_SUFFIXES extras/CUPTI/lib64 lib64 lib)
set(gpuharness_cupti_dir "${CUDAToolkit_LIBRARY_DIR}")
if(GPUHARNESS_CUPTI_LIBRARY)
  cmake_path(GET GPUHARNESS_CUPTI_LIBRARY PARENT_PATH gpuharness_cupti_dir)
endif()
