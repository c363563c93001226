# In CMake 4.4.0 to 4.4.3, gtest_discover_tests with PRE_TEST registers its tests through the command
# discover_tests, and so past add_test. For an attached program this sends it the way of POST_BUILD.
function(_gpuharness_discover_as_after_build)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "TEST_NAME;TEST_LIST;DISCOVERY_MATCH"
    "COMMAND;DISCOVERY_ARGS;DISCOVERY_PROPERTIES;TEST_ARGS;TEST_PROPERTIES")
  foreach(word IN LISTS arg_TEST_ARGS arg_COMMAND arg_DISCOVERY_ARGS)
    if(word MATCHES "^([A-Z_]+)=(.*)$")
      set(given_${CMAKE_MATCH_1} "${CMAKE_MATCH_2}")
    endif()
  endforeach()
  cmake_path(GET given_TEST_EXECUTABLE FILENAME program)
  get_property(programs GLOBAL PROPERTY _gpuharness_programs)
  if(NOT program IN_LIST programs OR NOT arg_TEST_NAME MATCHES "^(.*)\\\\1(.*)$")
    return()
  endif()
  set(prefix "${CMAKE_MATCH_1}")
  set(suffix "${CMAKE_MATCH_2}")
  list(GET arg_DISCOVERY_PROPERTIES 1 timeout)
  list(GET arg_DISCOVERY_PROPERTIES 3 directory)
  cmake_path(GET given_TEST_XML_OUTPUT PARENT_PATH xml)
  # The other way adds the first four pairs by itself.
  string(REGEX REPLACE "^.*SKIPPED \\\\];WORKING_DIRECTORY;[^;]*;?" "" properties "${arg_TEST_PROPERTIES}")

  set(notes "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/runs/$ENV{GPUHARNESS_INTERNAL_CTEST_RUN}")
  file(MAKE_DIRECTORY "${notes}")
  list(GET arg_TEST_ARGS -1 launcher)
  string(REPLACE "GoogleTest/LaunchTest" GoogleTestAddTests module "${launcher}")
  include("${module}")
  gtest_discover_tests_impl(TEST_TARGET "${program}" TEST_EXECUTABLE "${given_TEST_EXECUTABLE}"
    TEST_EXECUTOR ${given_TEST_EXECUTOR} TEST_WORKING_DIR "${directory}"
    TEST_EXTRA_ARGS ${given_TEST_EXTRA_ARGS} TEST_PROPERTIES ${properties}
    TEST_PREFIX "${prefix}" TEST_SUFFIX "${suffix}" TEST_FILTER "${given_TEST_FILTER}"
    NO_PRETTY_TYPES "${given_NO_PRETTY_TYPES}" NO_PRETTY_VALUES "${given_NO_PRETTY_VALUES}"
    TEST_LIST "${arg_TEST_LIST}" CTEST_FILE "${notes}/discovered.cmake" TEST_DISCOVERY_TIMEOUT "${timeout}"
    TEST_DISCOVERY_EXTRA_ARGS ${given_TEST_DISCOVERY_EXTRA_ARGS} TEST_XML_OUTPUT_DIR "${xml}"
    TEST_JSON_OUTPUT_DIR "${notes}")
  set(discovered "${notes}/discovered.cmake" PARENT_SCOPE)
endfunction()

function(discover_tests)
  _gpuharness_arguments(${ARGC} arguments)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" TEST_LIST "")
  set(discovered "")
  if("${ARGV}" MATCHES "/GoogleTest/LaunchTest\\.cmake;")
    cmake_language(EVAL CODE "_gpuharness_discover_as_after_build(${arguments})")
  endif()
  if(discovered)
    include("${discovered}")
    file(REMOVE "${discovered}")
  else()
    cmake_language(EVAL CODE "_discover_tests(${arguments})")
  endif()
  if(arg_TEST_LIST)
    return(PROPAGATE ${arg_TEST_LIST})
  endif()
endfunction()
