#include "tool/replay/shaken/access_location.hpp"

#include <fmt/format.h>

#include "common/protocol/packing.hpp"
#include "tool/debugger/stop_choice.hpp"
#include "tool/replay/fault_pass.hpp"
#include "tool/replay/shaken/device_text.hpp"
#include "tool/results/bad_access.hpp"

namespace gpuharness::replay {
namespace {

analysis::Finding kernel_access_finding(const results::Result& result, const ReplayResult& replay,
                                        const protocol::AccessReport& report) {
  const std::string kernel = report.kernel.empty()
                                 ? debugger::kernel_of(*replay.scope, replay.names, report.launch)
                                 : os::demangle(report.kernel);
  results::HostCalls calls(result);
  const std::string subject =
      fmt::format("launch {}, {},{}", report.launch, result.kernel_labels().of(kernel),
                  at_line_of(report.access));
  analysis::Finding finding =
      results::bad_access_finding(replay.scope->bad_accesses.back(), replay.names, calls,
                                  subject.ends_with(',') ? subject : subject + ",");
  finding.kernel = kernel;
  finding.launch = report.launch;
  finding.confirmed = true;
  place_at(report.access, finding);
  finding.details.push_back("by " + thread_of(report.access));
  if (report.count > 1)
    finding.details[0] += fmt::format(", the nearest of at least {} such accesses", report.count);
  const os::Stack users = results::users_frames(report.access.frames);
  for (std::size_t i = 1; i < users.size(); ++i)
    finding.details.push_back("called from " + results::short_place(users[i]));
  if (report.access.frames.empty())
    finding.details.emplace_back("nvcc -lineinfo would add the line");
  return finding;
}

/// Finds the access behind a fault at a guard page. It draws on no quota, because it continues the
/// pass that has reproduced the fault.
class FaultAtGuardPage : public FaultPass {
 public:
  bool applies(const Diagnosis& diagnosis) const override {
    const results::Result& result = diagnosis.attempt.result;
    return diagnosis.reproduced_fault && result.fault->detail.empty() &&
           result.fault->error == "CUDA_ERROR_ILLEGAL_ADDRESS" &&
           result.recorded_settings().shaking(settings::Shake::bounds);
  }

 private:
  void locate(Diagnosis& diagnosis) const override {
    results::Result& result = diagnosis.attempt.result;
    analysis::Fault& fault = *result.fault;
    const auto [finding, report, why_not] =
        locate_access(result, *diagnosis.reproduced_fault->replayer,
                      diagnosis.reproduced_fault->selection, {.launch = fault.launch});
    if (!finding) return;
    const bool writes = report.access.kind == protocol::DeviceAccess::Kind::write;
    fault.detail =
        fmt::format("a {} {}", writes ? "write" : "read",
                    finding->rule == "use-after-free" ? "of freed memory" : "out of bounds");
    fault.kernel = finding->kernel;
    fault.candidates.clear();
    fault.file = place_of(report.access).file;
    fault.line = place_of(report.access).line;
    fault.block = finding->block;
    fault.thread = finding->thread;
    diagnosis.add_finding(*finding);
  }
};

/// Finds the kernel that has changed a pattern.
class WriterOfPattern : public ReplayPass {
 public:
  bool applies(const Diagnosis& diagnosis) const override {
    const results::Result& result = diagnosis.attempt.result;
    const bool is_wanted = diagnosis.occasion == Occasion::triage ||
                           (diagnosis.occasion == Occasion::before_verdict && result.went_wrong());
    return is_wanted && !result.fault && result.totals.launches > 0 &&
           std::any_of(result.findings.begin(), result.findings.end(), results::lacks_writer);
  }

  std::optional<Quota> quota(const Diagnosis& /*diagnosis*/) const override {
    return Quota{"faults", os::Seconds(1)};
  }

  void run(Diagnosis& diagnosis) const override {
    const results::Result& result = diagnosis.attempt.result;
    if (diagnosis.occasion == Occasion::before_verdict) {
      os::say(STDOUT_FILENO, "replaying " + result.ref.name +
                                 " in a fresh process, to find what wrote outside an allocation");
    }
    LocatedAccess located;
    try {
      located = locate_access(result, Replayer(result, diagnosis.settings, diagnosis.time_limit),
                              Selection::case_alone, {.only_writes = true});
    } catch (const std::exception& error) {
      located.why_not = std::string("the replay failed: ") + error.what();
    }
    if (!located.finding) {
      return skip(diagnosis, located.why_not.empty()
                                 ? "in a replay no kernel stored there, so the host may have"
                                 : located.why_not);
    }
    const auto same = std::find_if(result.findings.begin(), result.findings.end(), [&](auto& each) {
      return results::lacks_writer(each) && each.bytes == located.finding->bytes;
    });
    if (same != result.findings.end()) diagnosis.remove_finding(analysis::Finding(*same));
    diagnosis.add_finding(*located.finding);
  }

  void skip(Diagnosis& diagnosis, const std::string& why) const override {
    const analysis::Findings& findings = diagnosis.attempt.result.findings;
    analysis::Finding finding =
        *std::find_if(findings.begin(), findings.end(), results::lacks_writer);
    diagnosis.remove_finding(finding);
    finding.details = {why};
    diagnosis.add_finding(finding);
  }
};

const Registration<FaultAtGuardPage> fault_at_guard_page(15);
const Registration<WriterOfPattern> writer_of_pattern(16);

}  // namespace

LocatedAccess locate_access(const results::Result& result, const Replayer& replayer,
                            Selection selection, protocol::pass::LocateAccess request) {
  const os::ScratchDir scratch;
  request.report_file = scratch.path() / "report";
  const ReplayResult replay = replayer.run(selection, request);
  if (!exists(os::Path(request.report_file))) {
    if (!replay.exit) return {.why_not = "the replay ran out of time"};
    if (replay.faulted()) return {.why_not = "the replay faulted"};
    return {.why_not = replay.why_case_did_not_run().value_or("")};
  }
  const auto report = protocol::unpack<protocol::AccessReport>(os::read_file(request.report_file));
  if (!report.problem.empty())
    return {.why_not = "kernels could not be checked: " + report.problem};
  if (!replay.scope || replay.scope->bad_accesses.empty())
    return {.why_not = "the replay's journal has lost the access"};
  return {kernel_access_finding(result, replay, report), report};
}

}  // namespace gpuharness::replay
