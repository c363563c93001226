# Gives CMake the rows of the settings table, which is kept in common/settings/table.cpp.
include_guard(GLOBAL)

# Sets `out` to a list of NAME=KIND, one for each setting. KIND is an enumerator of AsDefault, which
# common/settings/table.hpp describes.
function(_gpuharness_settings_table out)
  # An installation has no sources, so cmake/build/install.cmake stores the list in this file.
  set(installed "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/settings_table.txt")
  if(EXISTS "${installed}")
    file(READ "${installed}" rows)
    string(STRIP "${rows}" rows)
  else()
    set(source "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../common/settings/table.cpp")
    cmake_path(NORMAL_PATH source)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${source}")
    file(READ "${source}" text)
    set(row_start "\"([A-Z0-9_]+)\",[ \r\n]*AsDefault::([a-z_]+)")
    string(REGEX MATCHALL "${row_start}" rows "${text}")
    list(TRANSFORM rows REPLACE "${row_start}" "\\1=\\2")
  endif()
  set(${out} "${rows}" PARENT_SCOPE)
endfunction()
