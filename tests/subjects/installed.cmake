# A test that is installed by a project that builds gpuharness itself. Only an installation that asks
# for the component `subjects` has it.
install(TARGETS standin_cases RUNTIME DESTINATION bin COMPONENT subjects EXCLUDE_FROM_ALL)
gpuharness_install_runtime(standin_cases DESTINATION bin COMPONENT subjects EXCLUDE_FROM_ALL)
