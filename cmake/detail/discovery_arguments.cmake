# Divides the arguments of gpuharness_discover_tests into its own and those of gtest_discover_tests.
include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/settings_table.cmake")

# Sets `out` to whether `word`, after DEFAULTS, is another keyword rather than a mistyped default.
function(_gpuharness_ends_defaults word out)
  _gpuharness_settings_table(rows)
  set(${out} FALSE PARENT_SCOPE)
  if(word MATCHES "^(GPUHARNESS_)?([A-Z]+_[A-Z_]+)$")
    if(NOT ";${rows}" MATCHES ";${CMAKE_MATCH_2}=")
      set(${out} TRUE PARENT_SCOPE)
    endif()
  endif()
endfunction()

# Takes the arguments of gpuharness_discover_tests, and sets three variables. The first two are
# code that refers to ARGV<n>, because a list would lose empty arguments and split those that hold
# semicolons.
#
#   own_arguments    BATCH, NO_CUPTI and DEFAULTS with their values.
#   gtest_arguments  All others but the target.
#   unknown_keyword  The first word that neither command is known to take, if there is one.
function(_gpuharness_divide_arguments)
  set(options NO_PRETTY_TYPES NO_PRETTY_VALUES)
  set(single TEST_PREFIX TEST_SUFFIX WORKING_DIRECTORY TEST_LIST DISCOVERY_TIMEOUT XML_OUTPUT_DIR
    DISCOVERY_MODE)
  set(multiple EXTRA_ARGS PROPERTIES TEST_FILTER)
  if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.31)
    list(APPEND multiple DISCOVERY_EXTRA_ARGS)
  endif()
  set(gtest_keywords ${options} ${single} ${multiple})

  foreach(variable own gtest unknown unknown_keyword keyword)
    set(${variable} "")
  endforeach()
  set(index 1)
  while(index LESS ARGC)
    set(word "${ARGV${index}}")
    if(word MATCHES "^(BATCH|NO_CUPTI|DEFAULTS)$" OR word IN_LIST gtest_keywords)
      set(keyword "${word}")
    elseif(word STREQUAL "DISCOVERY_EXTRA_ARGS")
      set(keyword "")
    elseif(keyword STREQUAL "DEFAULTS")
      _gpuharness_ends_defaults("${word}" ends)
      if(ends)
        set(keyword "")
      endif()
    endif()

    if(keyword MATCHES "^(BATCH|NO_CUPTI|DEFAULTS)$")
      string(APPEND own " \"\${ARGV${index}}\"")
    elseif(NOT keyword STREQUAL "")
      string(APPEND gtest " \"\${ARGV${index}}\"")
    else()
      string(APPEND unknown " \"\${ARGV${index}}\"")
      if(unknown_keyword STREQUAL "")
        set(unknown_keyword "${word}")
      endif()
    endif()

    if(keyword STREQUAL "NO_CUPTI" OR keyword IN_LIST options)
      set(keyword "")
    elseif(NOT word STREQUAL keyword AND (keyword STREQUAL "BATCH" OR keyword IN_LIST single))
      set(keyword "")
    endif()
    math(EXPR index "${index} + 1")
  endwhile()

  set(own_arguments "${own}")
  # Unknown words come first, where they cannot become the values of another keyword.
  set(gtest_arguments "${unknown}${gtest}")
  return(PROPAGATE own_arguments gtest_arguments unknown_keyword)
endfunction()
