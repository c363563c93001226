# Code that stops or inspects a launch inside the test process.
_gpuharness_component(debughooks FOLDER "${CMAKE_CURRENT_SOURCE_DIR}"
  USES gpuharness_capture gpuharness_shake gpuharness_protocol gpuharness_instrument gpuharness_meters)
