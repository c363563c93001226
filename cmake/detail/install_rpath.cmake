# Lets an attached program find libgpuharness.so after it has been installed. CMake removes the
# build tree's search path from a program when it installs it.
include_guard(GLOBAL)

# By default the program uses the installation that it was built against. There is none if
# gpuharness is built with the project, and an installed program must not depend on a build tree.
function(_gpuharness_find_library_when_installed target)
  get_target_property(is_imported gpuharness::gpuharness IMPORTED)
  get_property(has_runtime TARGET ${target} PROPERTY GPUHARNESS_RUNTIME SET)
  if(is_imported AND NOT has_runtime)
    get_target_property(library gpuharness::gpuharness LOCATION)
    cmake_path(GET library PARENT_PATH folder)
    if(NOT folder IN_LIST CMAKE_PLATFORM_IMPLICIT_LINK_DIRECTORIES)
      set_property(TARGET ${target} PROPERTY GPUHARNESS_RUNTIME "${folder}")
    endif()
  endif()
  # This waits for the end of the configure, because a project may set INSTALL_RPATH at any time.
  cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY \"\${CMAKE_SOURCE_DIR}\"
    CALL _gpuharness_extend_install_rpath [[${target}]])")
endfunction()

# The project's own folders stay first.
function(_gpuharness_extend_install_rpath target)
  get_property(folder TARGET ${target} PROPERTY GPUHARNESS_RUNTIME)
  if(folder)
    set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH "${folder}")
  endif()
endfunction()
