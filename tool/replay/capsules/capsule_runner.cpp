#include "tool/replay/capsules/capsule_runner.hpp"

#include "common/protocol/version.hpp"
#include "tool/replay/replayer.hpp"

namespace gpuharness::replay {

results::Result CapsuleRunner::as_case(const char* mode) const {
  const os::Path program = os::own_executable().replace_filename("gpuharness-capsule");
  if (!exists(program))
    throw std::runtime_error(program.string() + " is missing from this installation");
  results::Result result;
  result.ref.name = protocol::capsule_runner::case_name;
  result.totals.launches = 1;
  result.invocation = {.framework = protocol::framework::custom,
                       .program = program,
                       .arguments = {encoded_file_, report_file(), mode},
                       .directory = scratch_.path()};
  return result;
}

protocol::capsule_runner::Report CapsuleRunner::read_report() const {
  auto report =
      protocol::unpack_versioned<protocol::capsule_runner::Report>(os::read_file(report_file()));
  if (!report.problem.empty())
    throw std::runtime_error("the capsule cannot run here: " + os::printable(report.problem));
  return report;
}

void CapsuleRunner::throw_if_it_failed() const {
  if (exists(report_file())) read_report();
}

CapsuleRunner::Check CapsuleRunner::check(const settings::Settings& settings,
                                          os::Seconds time_limit) const {
  const Replayer replayer(as_case(protocol::capsule_runner::check_mode), settings, time_limit);
  const ReplayResult replay = replayer.run(Selection::case_alone, protocol::pass::UnderOtherTool{});
  if (!replay.exit) {
    throw std::runtime_error("the capsule's replay did not end within " +
                             os::seconds_text(time_limit.count()) + " (GPUHARNESS_REPLAY_SECONDS)");
  }
  if (!exists(report_file()))
    throw std::runtime_error("the capsule's runner ended " + replay.ending());
  return {read_report(), replay.output};
}

}  // namespace gpuharness::replay
