// gpuharness-capsule makes the launch of one capsule, for `gpuharness replay`, `debug` and
// `profile`. It is attached like a test program with one case, so the replay passes work in it.
#include <gpuharness/adapter.h>
#include <sys/personality.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "common/capsule/encoding.hpp"
#include "common/debuginfo/mapped_file.hpp"
#include "common/os/environment.hpp"
#include "common/protocol/capsule_pass.hpp"
#include "common/protocol/variables.hpp"
#include "common/protocol/version.hpp"
#include "harness/programs/checked_call.hpp"
#include "harness/programs/loaded_capsule.hpp"

namespace gpuharness::programs {
namespace {

namespace runner = protocol::capsule_runner;
using Ending = capsule::Outcome::Ending;

/// `changed` counts the regions that the launch has changed.
capsule::Outcome run_with_digests(const capsule::Capsule& capsule, const LoadedCapsule& loaded,
                                  std::optional<os::Seconds> limit, std::uint64_t& changed) {
  capsule::Outcome outcome = loaded.run(limit);
  if (outcome.ending != Ending::finished) return outcome;
  for (std::size_t i = 0; i < capsule.regions.size(); ++i) {
    const std::string content = loaded.content_of(i);
    outcome.digests.push_back(os::stable_hash(content));
    if (content != capsule.regions[i].content) ++changed;
  }
  return outcome;
}

void check_output(const capsule::Capsule& capsule, const LoadedCapsule& loaded,
                  const FixedAddresses& addresses, runner::Report& report) {
  std::optional<os::Seconds> limit;
  if (capsule.outcome.ending == Ending::still_running)
    limit = os::Seconds(static_cast<double>(capsule.waited_ms) / 1000);
  const os::Stopwatch watch;
  const capsule::Outcome first = run_with_digests(capsule, loaded, limit, report.changed_regions);
  report.outcomes = {first};
  if (first.ending != Ending::finished) return;
  report.stray_store = addresses.first_used_byte_in_gaps();
  if (first == capsule.outcome) return;

  constexpr std::size_t most_runs = 4;
  constexpr std::uint8_t other_filler = 1;
  // A kernel that takes a count from a gap may run for ever.
  limit = 2 * watch.elapsed() + os::Seconds(2);
  std::uint64_t ignored = 0;
  while (report.outcomes.size() < most_runs) {
    loaded.restore_memory();
    if (report.outcomes.emplace_back(run_with_digests(capsule, loaded, limit, ignored)) != first)
      return;
  }
  loaded.restore_memory(other_filler);
  report.depends_on_gaps = run_with_digests(capsule, loaded, limit, ignored) != first;
}

/// Starts this program again, so that its libraries lie elsewhere. Linux's other layout moves them
/// even if it does not randomise addresses. Where that is forbidden, the randomisation does it.
void restart_at_other_addresses(char** argv) {
  constexpr std::size_t most_restarts = 8;
  const std::string restarts = os::env(protocol::runner_restarts_variable).value_or("");
  if (restarts.size() >= most_restarts) return;
  setenv(protocol::runner_restarts_variable, (restarts + "+").c_str(), 1);
  personality(personality(0xffffffff) ^ ADDR_COMPAT_LAYOUT);
  execv(os::own_executable().c_str(), argv);
}

void run_capsule(char** argv, runner::Report& report) {
  const debuginfo::MappedFile mapped(argv[1]);
  const capsule::Capsule capsule = capsule::decode(mapped.content());
  const FixedAddresses addresses(capsule.regions);
  if (addresses.is_near_own_mappings()) restart_at_other_addresses(argv);

  const char* const empty_list = nullptr;
  const gpuharness_adapter adapter{GPUHARNESS_ADAPTER_VERSION, "custom", GPUHARNESS_UNIT_CASES,
                                   &empty_list};
  gpuharness_start(&adapter);
  gpuharness_begin_program(1);
  const LoadedCapsule loaded(capsule, addresses);
  report.gpu = driver().name_of(loaded.device());
  loaded.restore_memory();
  if (std::string_view(argv[3]) == runner::check_mode)
    return check_output(capsule, loaded, addresses, report);

  gpuharness_begin_case(runner::case_name, nullptr, 0);
  report.outcomes.push_back(loaded.run(std::nullopt));
  const gpuharness_case_result result{.properties = &empty_list};
  gpuharness_end_case(GPUHARNESS_PASSED, &result);
}

}  // namespace
}  // namespace gpuharness::programs

int main(int argc, char** argv) {
  using namespace gpuharness;
  if (argc != 4) {
    os::say(STDERR_FILENO, "this program is for the tool alone; use gpuharness replay FILE");
    return 2;
  }
  protocol::capsule_runner::Report report;
  try {
    try {
      programs::run_capsule(argv, report);
    } catch (const std::runtime_error& error) {
      report.problem = error.what();
    }
    os::write_file(argv[2], protocol::pack_versioned(report));
  } catch (const std::exception& error) {
    os::say(STDERR_FILENO, error.what());
  }
  // CUDA's exit handlers would wait for a kernel that is still running.
  std::fflush(nullptr);
  std::_Exit(report.problem.empty() ? 0 : 1);
}
