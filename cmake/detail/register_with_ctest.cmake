# Prepares the build tree for ctest. The scripts in ctest/ are copied to the folder
# gpuharness-generated, with the facts about the project that they and the tool will need:
#
#   commands/<config>.txt           The path of the gpuharness command.
#   programs/<target>-<config>.txt  An attached program, as tool/ctest/programs.hpp describes.
#   source_folder.txt               The top source folder, which holds the project's presets.
#   cross_compiling                 An empty file, if the command may not run on this machine.
include_guard(GLOBAL)

# Makes ctest read hooks.cmake before any test, and records the target as an attached program.
# `defaults` comes from _gpuharness_resolve_defaults.
function(_gpuharness_register_with_ctest target defaults)
  set(folder "${CMAKE_BINARY_DIR}/gpuharness-generated")
  get_property(is_prepared GLOBAL PROPERTY _gpuharness_ctest_directories SET)
  if(NOT is_prepared)
    _gpuharness_prepare_generated_folder("${folder}")
  endif()

  set(is_batched "$<BOOL:$<TARGET_PROPERTY:${target},GPUHARNESS_BATCHED>>")
  list(JOIN defaults "\n" default_lines)
  file(GENERATE OUTPUT "${folder}/programs/${target}-$<CONFIG>.txt"
    CONTENT "$<TARGET_FILE:${target}>\n${is_batched}\n${default_lines}\n")
  _gpuharness_include_hooks()
endfunction()

# Makes ctest read hooks.cmake first, if it is started in any folder from the top down to this one.
function(_gpuharness_include_hooks)
  set(folder "${CMAKE_BINARY_DIR}/gpuharness-generated")
  set(directory "${CMAKE_CURRENT_SOURCE_DIR}")
  while(directory)
    get_property(files DIRECTORY "${directory}" PROPERTY TEST_INCLUDE_FILES)
    list(REMOVE_ITEM files "${folder}/hooks.cmake")
    list(PREPEND files "${folder}/hooks.cmake")
    set_property(DIRECTORY "${directory}" PROPERTY TEST_INCLUDE_FILES "${files}")
    set_property(GLOBAL APPEND PROPERTY _gpuharness_ctest_directories "${directory}")
    get_property(directory DIRECTORY "${directory}" PROPERTY PARENT_DIRECTORY)
  endwhile()
endfunction()

# Does the work that is needed once for each configure, however many targets are attached.
function(_gpuharness_prepare_generated_folder folder)
  # An earlier configure may have left files for targets and configurations that are gone.
  _gpuharness_clear_folder("${folder}/programs")
  _gpuharness_clear_folder("${folder}/commands")
  file(WRITE "${folder}/source_folder.txt" "${CMAKE_SOURCE_DIR}")
  if(CMAKE_CROSSCOMPILING)
    file(TOUCH "${folder}/cross_compiling")
  endif()
  foreach(script arguments batches command discovery hooks sharing summary survey timeouts
      wrappers)
    configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/ctest/${script}.cmake" "${folder}/" COPYONLY)
  endforeach()
  file(GENERATE OUTPUT "${folder}/commands/$<CONFIG>.txt" CONTENT "$<TARGET_FILE:gpuharness::cli>")
  # This waits for the end of the configure, when the project has written any CTestCustom.cmake of
  # its own.
  cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _gpuharness_add_summary_step)
endfunction()

# Makes `folder` a real folder without the .txt files that gpuharness generates there.
function(_gpuharness_clear_folder folder)
  if(IS_SYMLINK "${folder}")
    message(FATAL_ERROR "gpuharness: '${folder}' is a link, but must be a folder for generated "
      "files. Remove the link.")
  endif()
  file(MAKE_DIRECTORY "${folder}")
  # The folder's own path may hold wildcards. A question mark matches each of them, but may match
  # another folder too, whose files then have a slash in their relative paths.
  string(REGEX REPLACE "[[*?]" "?" pattern "${folder}")
  file(GLOB names LIST_DIRECTORIES FALSE RELATIVE "${folder}" "${pattern}/*.txt")
  list(FILTER names EXCLUDE REGEX /)
  foreach(name IN LISTS names)
    file(REMOVE "${folder}/${name}")
  endforeach()
endfunction()

# Makes ctest run `code` after the tests that the current folder has discovered so far, and before
# those that it discovers later. `name` names the file that holds the code.
function(_gpuharness_run_in_ctest name code)
  _gpuharness_include_hooks() # The target may have been attached in another folder.
  set(file "${CMAKE_BINARY_DIR}/gpuharness-generated/${name}.cmake")
  file(CONFIGURE OUTPUT "${file}" CONTENT "${code}\n" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${file}")
endfunction()

# Makes ctest read summary.cmake in every folder where it reads hooks.cmake.
function(_gpuharness_add_summary_step)
  get_property(directories GLOBAL PROPERTY _gpuharness_ctest_directories)
  list(REMOVE_DUPLICATES directories)
  foreach(directory IN LISTS directories)
    _gpuharness_extend_ctest_custom("${directory}")
  endforeach()
endfunction()

# Adds one line to the CTestCustom.cmake of a directory's build folder, and keeps the project's own
# lines. That file is the only place from which ctest takes a command to run after the last test.
function(_gpuharness_extend_ctest_custom source_folder)
  get_property(build_folder DIRECTORY "${source_folder}" PROPERTY BINARY_DIR)
  set(custom "${build_folder}/CTestCustom.cmake")
  set(mark "# Added by gpuharness.")
  set(kept "")
  if(EXISTS "${custom}")
    file(READ "${custom}" kept)
    string(REGEX REPLACE "\n?[^\n]* ${mark}\n" "" kept "${kept}")
  endif()
  if(kept STREQUAL "" AND EXISTS "${build_folder}/CTestCustom.ctest")
    # ctest reads the file with this older name only if there is no CTestCustom.cmake.
    set(kept "include([==[${build_folder}/CTestCustom.ctest]==]) ${mark}\n")
  elseif(build_folder STREQUAL source_folder AND NOT kept STREQUAL "")
    return() # In a build inside the source tree, the file is one of the project's sources.
  endif()
  # The file may be a link to a source, which writing to it would change.
  file(REMOVE "${custom}")
  set(summary "${CMAKE_BINARY_DIR}/gpuharness-generated/summary.cmake")
  file(WRITE "${custom}" "${kept}\ninclude([==[${summary}]==] OPTIONAL) ${mark}\n")
endfunction()
