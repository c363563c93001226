include_guard(GLOBAL)

# Makes ctest read ctest/hooks.cmake before any test, and tells that script about the target.
function(_gpuharness_register_with_ctest target defaults)
  set(folder "${CMAKE_BINARY_DIR}/gpuharness-generated")
  get_property(started GLOBAL PROPERTY _gpuharness_ctest_folders SET)
  if(NOT started)
    file(REMOVE_RECURSE "${folder}/programs" "${folder}/commands")
    file(MAKE_DIRECTORY "${folder}/programs" "${folder}/commands")
    file(WRITE "${folder}/source_folder.txt" "${CMAKE_SOURCE_DIR}")
    foreach(script batches command discovery hooks options resources summary timeouts)
      configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/ctest/${script}.cmake" "${folder}/" COPYONLY)
    endforeach()
    file(GENERATE OUTPUT "${folder}/commands/$<CONFIG>.txt" CONTENT "$<TARGET_FILE:gpuharness::cli>")
    # At the very end, when the project has written any CTestCustom.cmake of its own.
    cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _gpuharness_extend_ctest_custom)
  endif()

  set(switches "")
  foreach(default IN LISTS defaults)
    if(default MATCHES "^(GPUHARNESS_)?(PROFILE|DEBUG|HANG_SECONDS|SHAKE|RESOURCES)=([A-Za-z0-9.,]+)$")
      string(APPEND switches " ${CMAKE_MATCH_2} ${CMAKE_MATCH_3}")
    endif()
  endforeach()
  file(GENERATE OUTPUT "${folder}/programs/${target}-$<CONFIG>.cmake"
    CONTENT "_gpuharness_program([==[$<TARGET_FILE_NAME:${target}>]==]${switches} BATCH $<BOOL:$<TARGET_PROPERTY:${target},GPUHARNESS_BATCHED>>)\n")

  # ctest may be started in any folder from the top down to this one.
  set(directory "${CMAKE_CURRENT_SOURCE_DIR}")
  while(directory)
    get_property(files DIRECTORY "${directory}" PROPERTY TEST_INCLUDE_FILES)
    list(REMOVE_ITEM files "${folder}/hooks.cmake")
    list(PREPEND files "${folder}/hooks.cmake")
    set_property(DIRECTORY "${directory}" PROPERTY TEST_INCLUDE_FILES "${files}")
    set_property(GLOBAL APPEND PROPERTY _gpuharness_ctest_folders "${directory}")
    get_property(directory DIRECTORY "${directory}" PROPERTY PARENT_DIRECTORY)
  endwhile()
endfunction()

# Makes ctest run `code` at this point among the current folder's discovered tests.
function(_gpuharness_run_in_ctest name code)
  set(file "${CMAKE_BINARY_DIR}/gpuharness-generated/${name}.cmake")
  file(CONFIGURE OUTPUT "${file}" CONTENT "${code}\n" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${file}")
endfunction()

# Adds one line to the file that ctest reads in each of those folders, and keeps what is in it.
function(_gpuharness_extend_ctest_custom)
  set(line "include([==[${CMAKE_BINARY_DIR}/gpuharness-generated/summary.cmake]==] OPTIONAL) # Added by gpuharness.\n")
  get_property(directories GLOBAL PROPERTY _gpuharness_ctest_folders)
  list(REMOVE_DUPLICATES directories)
  foreach(directory IN LISTS directories)
    get_property(binary DIRECTORY "${directory}" PROPERTY BINARY_DIR)
    set(custom "${binary}/CTestCustom.cmake")
    set(own "")
    if(EXISTS "${custom}")
      file(READ "${custom}" own)
      string(REGEX REPLACE "\n?[^\n]* # Added by gpuharness\\.\n" "" own "${own}")
    endif()
    # ctest reads the file of the older name only if there is none of the newer.
    if(own STREQUAL "" AND EXISTS "${binary}/CTestCustom.ctest")
      set(own "include([==[${binary}/CTestCustom.ctest]==]) # Added by gpuharness.\n")
    elseif(binary STREQUAL directory AND NOT own STREQUAL "")
      continue() # In a build inside the source tree, that file is a source.
    endif()
    file(REMOVE "${custom}") # It may be a link to a source.
    file(WRITE "${custom}" "${own}\n${line}")
  endforeach()
endfunction()
