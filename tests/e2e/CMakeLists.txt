# The first python3 on PATH is often a virtual environment without pytest.
function(has_pytest result candidate)
  execute_process(COMMAND "${candidate}" -c "import pytest" RESULT_VARIABLE failed ERROR_QUIET)
  if(failed)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(GPUHARNESS_PYTHON python3 VALIDATOR has_pytest REQUIRED)

# conftest.py writes an add_test for each pytest test.
file(GLOB sources CONFIGURE_DEPENDS *.py)
set(registrations "${CMAKE_CURRENT_BINARY_DIR}/registrations.cmake")
add_custom_command(OUTPUT "${registrations}" DEPENDS ${sources} VERBATIM
  COMMAND "${CMAKE_COMMAND}" -E env PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 "${GPUHARNESS_PYTHON}" -B
    -m pytest -qqq --collect-only "--build=${PROJECT_BINARY_DIR}" "--register=${registrations}"
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
add_custom_target(e2e_registrations ALL DEPENDS "${registrations}")
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${registrations}")
