# In CMake 4.4.0 to 4.4.3, gtest_discover_tests with PRE_TEST registers its tests through the
# command discover_tests, which does not call add_test, so the wrappers would never see them. For an
# attached program, this script runs the discovery of POST_BUILD instead, which writes calls of
# add_test.

# Takes the arguments that CMake's GoogleTest module gave to discover_tests. For an attached
# program, it sets `discovered` to a script that registers the tests.
function(_gpuharness_discover_as_post_build)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "TEST_NAME;TEST_LIST;DISCOVERY_MATCH"
    "COMMAND;DISCOVERY_ARGS;DISCOVERY_PROPERTIES;TEST_ARGS;TEST_PROPERTIES")
  # The module passes the project's own arguments on as NAME=VALUE.
  foreach(word IN LISTS arg_TEST_ARGS arg_COMMAND arg_DISCOVERY_ARGS)
    if(word MATCHES "^([A-Z_]+)=(.*)$")
      set(given_${CMAKE_MATCH_1} "${CMAKE_MATCH_2}")
    endif()
  endforeach()
  _gpuharness_program_at("${given_TEST_EXECUTABLE}" program)
  # TEST_NAME is a replacement text, in which \1 stands between the prefix and the suffix.
  if(program STREQUAL "" OR NOT arg_TEST_NAME MATCHES "^(.*)\\\\1(.*)$")
    return()
  endif()
  set(prefix "${CMAKE_MATCH_1}")
  set(suffix "${CMAKE_MATCH_2}")
  list(GET arg_DISCOVERY_PROPERTIES 1 timeout)
  list(GET arg_DISCOVERY_PROPERTIES 3 directory)
  cmake_path(GET given_TEST_XML_OUTPUT PARENT_PATH xml_folder)
  # The module's own four properties come first. They are cut off, since POST_BUILD adds them again.
  string(REGEX REPLACE "^.*SKIPPED \\\\];WORKING_DIRECTORY;[^;]*;?" "" properties
    "${arg_TEST_PROPERTIES}")

  set(script "${_gpuharness_notes}/discovered.cmake")
  file(MAKE_DIRECTORY "${_gpuharness_notes}")
  list(GET arg_TEST_ARGS -1 launcher)
  string(REPLACE "GoogleTest/LaunchTest" GoogleTestAddTests module "${launcher}")
  include("${module}")
  gtest_discover_tests_impl(TEST_TARGET "${program}" TEST_EXECUTABLE "${given_TEST_EXECUTABLE}"
    TEST_EXECUTOR ${given_TEST_EXECUTOR} TEST_WORKING_DIR "${directory}"
    TEST_EXTRA_ARGS ${given_TEST_EXTRA_ARGS} TEST_PROPERTIES ${properties}
    TEST_PREFIX "${prefix}" TEST_SUFFIX "${suffix}" TEST_FILTER "${given_TEST_FILTER}"
    NO_PRETTY_TYPES "${given_NO_PRETTY_TYPES}" NO_PRETTY_VALUES "${given_NO_PRETTY_VALUES}"
    TEST_LIST "${arg_TEST_LIST}" CTEST_FILE "${script}" TEST_DISCOVERY_TIMEOUT "${timeout}"
    TEST_DISCOVERY_EXTRA_ARGS ${given_TEST_DISCOVERY_EXTRA_ARGS}
    TEST_XML_OUTPUT_DIR "${xml_folder}" TEST_JSON_OUTPUT_DIR "${_gpuharness_notes}")
  set(discovered "${script}" PARENT_SCOPE)
endfunction()

# Wraps the command. Any other use of it goes on to the original, _discover_tests.
function(discover_tests)
  _gpuharness_forwarding_code(${ARGC} arguments)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" TEST_LIST "")
  set(discovered "")
  if(CMAKE_VERSION VERSION_LESS 4.4.4 AND "${ARGV}" MATCHES "/GoogleTest/LaunchTest\\.cmake;")
    cmake_language(EVAL CODE "_gpuharness_discover_as_post_build(${arguments})")
  endif()
  if(discovered)
    include("${discovered}")
    file(REMOVE "${discovered}")
  elseif(DEFINED _gpuharness_survey_file)
    _gpuharness_record(discover_tests ${ARGC})
    # These tests take up numbers in CTest's list, so the survey must count them.
    set(list "${arg_TEST_LIST}")
    if(NOT list)
      set(list _gpuharness_discovered_tests)
      string(APPEND arguments " TEST_LIST ${list}")
    endif()
    cmake_language(EVAL CODE "_discover_tests(${arguments})")
    foreach(test IN LISTS ${list})
      add_test("${test}" unknown)
    endforeach()
  else()
    cmake_language(EVAL CODE "_discover_tests(${arguments})")
  endif()
  if(arg_TEST_LIST)
    return(PROPAGATE ${arg_TEST_LIST})
  endif()
endfunction()
