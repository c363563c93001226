#pragma once

#include <map>
#include <string>
#include <vector>

#include "common/settings/origin.hpp"
#include "tool/ctest/command_line.hpp"
#include "tool/ctest/gpu_sharing.hpp"
#include "tool/ctest/logs.hpp"
#include "tool/ctest/programs.hpp"
#include "tool/ctest/survey.hpp"

/// Gathers what is known when ctest starts, from its command line, the build tree and the machine.
/// run_plan.hpp makes its decisions from these facts alone.
namespace gpuharness::ctest {

struct RunFacts {
  settings::CtestRun run;
  os::Path tested;  ///< The build folder in which ctest starts reading tests.
  CommandLine command_line;
  bool runs_only_matching_tests = false;
  std::vector<Program> programs;
  std::string default_timeout;
  os::Variables environment;               ///< ctest's own, which its tests inherit.
  std::vector<LastFailure> last_failures;  ///< They are read only under --rerun-failed.
  std::optional<Survey> survey;            ///< It is made only for batches, and may fail.

  /// The remaining members are filled only in a run that shares GPUs.
  GpuPool gpus;
  os::Path resource_file;
  std::map<std::string, protocol::MemoryNeed> needs;  ///< The key is the name of the need's file.
};

/// Starts a new run for the ctest with that pid. If the run can share GPUs, this also asks the CUDA
/// driver for them and writes their resource file.
RunFacts gather_run_facts(pid_t ctest, const os::Path& generated_folder);

/// The id of a run is the time of its start in microseconds.
std::string new_run_id();

}  // namespace gpuharness::ctest
