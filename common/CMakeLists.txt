# Code that both the test process and the gpuharness command use. It ends up inside the user's
# program, so it depends on nothing but the C and C++ standard libraries.
_gpuharness_component(os USES Threads::Threads ${CMAKE_DL_LIBS})
_gpuharness_component(settings USES gpuharness_os)
_gpuharness_component(journal USES gpuharness_os)
_gpuharness_component(values USES gpuharness_os)
_gpuharness_component(debuginfo USES gpuharness_values)
_gpuharness_component(capsule USES gpuharness_debuginfo)
_gpuharness_component(protocol USES gpuharness_settings gpuharness_journal gpuharness_capsule)
