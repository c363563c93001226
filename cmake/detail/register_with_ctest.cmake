include_guard(GLOBAL)

# Makes ctest read ctest_hooks.cmake before any test, and tells that script about the target.
function(_gpuharness_register_with_ctest target defaults)
  set(folder "${CMAKE_BINARY_DIR}/gpuharness-generated")
  get_property(started GLOBAL PROPERTY _gpuharness_ctest_started)
  if(NOT started)
    set_property(GLOBAL PROPERTY _gpuharness_ctest_started TRUE)
    file(REMOVE_RECURSE "${folder}/programs")
    file(MAKE_DIRECTORY "${folder}/programs")
    configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/ctest_hooks.cmake" "${folder}/" COPYONLY)
  endif()

  set(switches "")
  foreach(default IN LISTS defaults)
    if(default MATCHES "^(GPUHARNESS_)?(PROFILE|DEBUG|HANG_SECONDS|SHAKE)=([A-Za-z0-9.,]+)$")
      string(APPEND switches " ${CMAKE_MATCH_2} ${CMAKE_MATCH_3}")
    endif()
  endforeach()
  file(GENERATE OUTPUT "${folder}/programs/${target}-$<CONFIG>.cmake"
    CONTENT "_gpuharness_program([==[$<TARGET_FILE_NAME:${target}>]==]${switches})\n")

  # ctest may be started in any folder from the top down to this one.
  set(directory "${CMAKE_CURRENT_SOURCE_DIR}")
  while(directory)
    get_property(files DIRECTORY "${directory}" PROPERTY TEST_INCLUDE_FILES)
    list(PREPEND files "${folder}/ctest_hooks.cmake")
    list(REMOVE_DUPLICATES files)
    set_property(DIRECTORY "${directory}" PROPERTY TEST_INCLUDE_FILES "${files}")
    get_property(directory DIRECTORY "${directory}" PROPERTY PARENT_DIRECTORY)
  endwhile()
endfunction()
