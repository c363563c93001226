# A command runs under the policies of the file that defined it. Those of the project must decide
# how its tests are registered, though: CMP0158, for one, says whether a test is started through
# its target's CROSSCOMPILING_EMULATOR.
include_guard(GLOBAL)

# Sets `out` to code that reads the policies of a function's caller into variables. Only the
# function itself can ask for them, so it must evaluate the code. No policy that CMake 3.25 knows
# changes how a test is started.
function(_gpuharness_code_to_read_policies out)
  set(code "set(caller_policies \"\")\n")
  set(number 143)
  while(POLICY CMP0${number})
    # CMake's own GoogleTest module learns the policies of its caller in the same way.
    string(APPEND code "cmake_policy(GET CMP0${number} caller_CMP0${number} PARENT_SCOPE)\n"
      "list(APPEND caller_policies CMP0${number})\n")
    math(EXPR number "${number} + 1")
  endwhile()
  set(${out} "${code}" PARENT_SCOPE)
endfunction()

# Sets `out` to code that runs `code` under the policies that have been read as above.
function(_gpuharness_under_caller_policies code out)
  # Naming a version is the only way to leave a policy unset.
  set(settings "cmake_policy(VERSION 3.25)\n")
  foreach(policy IN LISTS caller_policies)
    if(caller_${policy})
      string(APPEND settings "cmake_policy(SET ${policy} ${caller_${policy}})\n")
    endif()
  endforeach()
  set(${out} "block(SCOPE_FOR POLICIES)\n${settings}${code}\nendblock()" PARENT_SCOPE)
endfunction()
