#include "listeners/session/ctest_resources.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "common/protocol/ctest_variables.hpp"
#include "common/protocol/refusal_log.hpp"
#include "common/settings/origin.hpp"
#include "harness/capture/rival_tool.hpp"
#include "harness/intercept/entry_points.hpp"
#include "listeners/session/early_start.hpp"

namespace gpuharness::listeners {
namespace {

using protocol::LogRecord;
using protocol::MemoryNeed;

std::uint64_t whole_mebibytes(std::uint64_t bytes) { return (bytes + (1 << 20) - 1) >> 20; }

/// A file that cannot be written only means that the test is measured again next time.
void store_need(const os::Path& file, const MemoryNeed& need) {
  std::error_code ignored;
  create_directories(file.parent_path(), ignored);
  const os::Fd locked(open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (!locked || flock(locked.get(), LOCK_EX) != 0) return;
  const MemoryNeed stored = MemoryNeed::parse(os::read_tail(file, 200)).value_or(MemoryNeed{});
  if (ftruncate(locked.get(), 0) != 0) return;
  os::write_all(locked.get(), combine_needs(need, stored).line());
}

}  // namespace

MemoryNeed combine_needs(MemoryNeed need, const MemoryNeed& stored) {
  const bool same_run = stored.run == need.run;
  if (same_run) {
    need.devices = std::max(need.devices, stored.devices);
    need.allocated_mib = std::max(need.allocated_mib, stored.allocated_mib);
  }
  if (same_run || need.overhead_mib == 0)
    need.overhead_mib = std::max(need.overhead_mib, stored.overhead_mib);
  return need;
}

void select_gpu_allocated_by_ctest() {
  const auto offered = os::env(protocol::offered_gpus_variable);
  if (!offered) return;
  // The selection is made once, and the processes that follow from this one inherit it.
  unsetenv(protocol::offered_gpus_variable);

  // A test that has a CUDA_VISIBLE_DEVICES of its own, even an empty one, keeps it.
  const std::string visible = os::env("CUDA_VISIBLE_DEVICES").value_or("");
  const bool hides_all_gpus = visible.empty() && getenv("CUDA_VISIBLE_DEVICES") != nullptr;
  if (hides_all_gpus || *offered != ":" + visible) return;

  // CTest gives its choice as "id:1,slots:100". The id is a position among the visible GPUs.
  const auto words = os::split(os::env("CTEST_RESOURCE_GROUP_0_GPUS").value_or(""), ":,");
  if (words.size() < 2) return;
  const os::Strings listed = os::split(visible, ", ");
  const auto position = os::to_unsigned(words[1]).value_or(0);
  const std::string& chosen = position < listed.size() ? listed[position] : words[1];
  setenv("CUDA_VISIBLE_DEVICES", chosen.c_str(), 1);
}

std::optional<MemoryNeedMeter> MemoryNeedMeter::start_if_asked(intercept::ProcessState& process) {
  const auto ctest = settings::CtestRun::current();
  const auto file_name = os::env(protocol::memory_need_variable);
  if (!ctest || !file_name || capture::rival_tool()) return std::nullopt;
  MemoryNeedMeter meter;
  meter.run_ = ctest->id;
  meter.refusal_log_ = os::env(protocol::refusal_log_variable).value_or("");
  meter.started_late_ = cuda_has_started();
  const bool alone = os::env(protocol::alone_variable).has_value();
  // The ranks of an MPI test need the sum of their memory, which no one rank knows. After a late
  // start only the device's free memory shows the need. Such tests stay unmeasured.
  const bool can_measure = settings::this_origin({}).ranks == 0 && (alone || !meter.started_late_);
  if (can_measure) meter.file_ = ctest->folder / "needs" / *file_name;
  if (meter.file_.empty() && meter.refusal_log_.empty()) return std::nullopt;

  std::function<void()> on_refusal;
  if (!meter.refusal_log_.empty()) {
    on_refusal = [log = meter.refusal_log_, logged = meter.refusal_logged_] {
      if (!logged->exchange(true)) append_to_refusal_log(log, LogRecord::refused);
    };
  }
  try {
    meter.footprint_ = &process.chain.add<intercept::MemoryFootprint>(
        intercept::Driver::require(), process.bounded_calls, alone, std::move(on_refusal));
    intercept::redirect_entry_points(process);
    return meter;
  } catch (const std::runtime_error&) {
    return std::nullopt;  // There is no CUDA driver, and so no GPU to share.
  }
}

void MemoryNeedMeter::begin_case(const std::string& name) {
  append_to_refusal_log(refusal_log_, LogRecord::case_began, name);
  *refusal_logged_ = false;
}

void MemoryNeedMeter::end_case(bool passed) {
  if (!passed && !refusal_log_.empty() && !*refusal_logged_ &&
      std::exchange(started_late_, false)) {
    os::say(STDERR_FILENO,
            "a library started CUDA before main, so a refusal of GPU memory may have gone unseen; "
            "with profiling on it is seen, and the test then runs again alone");
  }
  append_to_refusal_log(refusal_log_, passed ? LogRecord::case_passed : LogRecord::case_failed);
  *refusal_logged_ = false;
}

void MemoryNeedMeter::store_if_changed() {
  if (file_.empty()) return;
  const auto use = footprint_->so_far();
  const MemoryNeed need{run_, static_cast<int>(use.devices), whole_mebibytes(use.allocated_bytes),
                        whole_mebibytes(use.overhead_bytes)};
  if (std::exchange(stored_, need) != need) store_need(file_, need);
}

}  // namespace gpuharness::listeners
