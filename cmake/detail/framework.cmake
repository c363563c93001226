# Works out whether an attached target runs GoogleTest, Catch2 or Google Benchmark, and links it
# accordingly.
include_guard(GLOBAL)

# Sets `out` to the names of everything that the target links, directly or through other targets.
function(_gpuharness_link_closure target out)
  get_property(pending TARGET ${target} PROPERTY LINK_LIBRARIES)
  set(closure "")
  while(NOT pending STREQUAL "")
    list(POP_FRONT pending item)
    # This takes the name out of wrappers such as $<LINK_ONLY:name>.
    string(REGEX REPLACE "^(\\$<[A-Z_]+:)+([^<>]+)>+$" "\\2" item "${item}")
    if(NOT item IN_LIST closure)
      list(APPEND closure "${item}")
      if(TARGET "${item}")
        get_property(dependencies TARGET "${item}" PROPERTY INTERFACE_LINK_LIBRARIES)
        list(APPEND pending ${dependencies})
      endif()
    endif()
  endwhile()
  set(${out} "${closure}" PARENT_SCOPE)
endfunction()

# Sets `out` to gtest, catch2 or benchmark. A framework's main library decides, since a program has
# only one main. A target that shows no sign of any framework is taken for GoogleTest.
function(_gpuharness_detect_framework target out)
  _gpuharness_link_closure(${target} closure)
  # A library may be named as a target, with a namespace, by its path or by a linker flag.
  set(start "(^|;|:|/lib|-l)")
  set(end "($|[;.>])")
  if(closure MATCHES "${start}(g(test|mock)_main|GTest::Main)${end}")
    set(framework gtest)
  elseif(closure MATCHES "${start}benchmark_main${end}")
    set(framework benchmark)
  elseif(closure MATCHES "${start}Catch2(WithMain|Main)?d?${end}")
    set(framework catch2)
  elseif(closure MATCHES "${start}benchmark${end}")
    if(closure MATCHES "${start}(gtest|gmock|GTest)${end}")
      message(FATAL_ERROR "gpuharness_attach: '${target}' links both GoogleTest and Google "
        "Benchmark. Say which one it runs with FRAMEWORK gtest or FRAMEWORK benchmark.")
    endif()
    set(framework benchmark)
  else()
    set(framework gtest)
  endif()
  set(${out} ${framework} PARENT_SCOPE)
endfunction()

# This runs at the end of the target's directory, so that a project may link its libraries after it
# has attached the target.
function(_gpuharness_choose_adapter target)
  get_property(framework TARGET ${target} PROPERTY GPUHARNESS_FRAMEWORK)
  if(NOT framework)
    _gpuharness_detect_framework(${target} framework)
    set_property(TARGET ${target} PROPERTY GPUHARNESS_FRAMEWORK ${framework})
  endif()
  if(framework STREQUAL "benchmark")
    # Google Benchmark has no listeners, so the linker sends these members of benchmark::State to
    # the adapter. The strings are `const std::string&` as it is mangled for libstdc++, for its old
    # ABI, and for libc++.
    set(strings RKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE RKSs
      RKNSt3__112basic_stringIcNS1_11char_traitsIcEENS1_9allocatorIcEEEE)
    list(TRANSFORM strings PREPEND 13SkipWithErrorE OUTPUT_VARIABLE skip_with_error)
    list(TRANSFORM strings PREPEND 15SkipWithMessageE OUTPUT_VARIABLE skip_with_message)
    foreach(function 16StartKeepRunningEv 17FinishKeepRunningEv 11PauseTimingEv 12ResumeTimingEv
        13SkipWithErrorEPKc ${skip_with_error} ${skip_with_message})
      target_link_options(${target} PRIVATE
        "$<HOST_LINK:LINKER:--wrap=_ZN9benchmark5State${function}>")
    endforeach()
  endif()
endfunction()
