#include "debughooks/comparison/comparison_pass.hpp"

#include <fcntl.h>

#include <optional>

#include "common/os/file.hpp"
#include "common/protocol/packing.hpp"
#include "debughooks/comparison/watched_memory.hpp"
#include "debughooks/stepper.hpp"
#include "harness/intercept/driver.hpp"

namespace gpuharness::debughooks {
namespace {

/// Writes the log that protocol::pass::CompareBuilds describes.
class OutputRecorder : public Stepper {
 public:
  OutputRecorder(intercept::ProcessState& process, const settings::Settings& settings,
                 intercept::AllocationTracker& allocations, protocol::pass::CompareBuilds request)
      : Stepper(process, settings.wait),
        allocations_(allocations),
        request_(std::move(request)),
        memory_([this](auto... arguments) { return this->read(arguments...); },
                settings.scan_bytes) {}

  /// Launches that follow a failure cannot have caused it.
  void note_failure(const intercept::FailedAssertion& /*failure*/) override {
    const std::lock_guard lock(mutex_);
    if (latest_launch_ != 0) end_log(Kind::case_failed, latest_launch_ + 1);
  }

 private:
  using Kind = protocol::LaunchOutput::Kind;

  void before_launch(const intercept::LaunchCall& call) override {
    const std::lock_guard lock(mutex_);
    latest_launch_ = call.number;
    if (call.number < request_.first_launch || has_ended_) return;
    if (!since_first_launch_) {
      since_first_launch_.emplace();
    } else if (has_reached_a_limit(call.number)) {
      return end_log(Kind::limit_reached, call.number);
    }
    const auto arguments = typed_arguments(call);
    Blocks blocks = allocations_.live();
    const auto buffers = reachable_buffers(arguments, blocks, layouts_).buffers;
    output_ = memory_.before_launch(buffers, std::move(blocks));
    output_->launch = call.number;
    for (const Argument& argument : arguments) {
      const std::string_view bytes = argument.bytes;
      output_->arguments.emplace_back(bytes.size() <= sizeof(double) ? bytes : "");
    }
  }

  void after_launch(const intercept::LaunchCall& /*call*/) override {
    const std::lock_guard lock(mutex_);
    if (!output_ || has_ended_) return;
    memory_.after_launch(*output_);
    append(*std::exchange(output_, std::nullopt));
  }

  bool has_reached_a_limit(std::uint64_t launch) const {
    return launch - request_.first_launch >= request_.most_launches ||
           bytes_written_ >= request_.most_bytes ||
           since_first_launch_->elapsed().count() >= request_.most_seconds;
  }

  bool read(char* to, std::uint64_t from, std::uint64_t bytes) {
    // The copy would use the default stream, and so invalidate a graph that is being captured.
    if (process_.stream_captures.maybe_active()) return false;
    const intercept::InternalCalls internal;
    return intercept::Driver::installed().call("cuMemcpyDtoH_v2", to, from, bytes) == CUDA_SUCCESS;
  }

  void end_log(Kind why, std::uint64_t next_launch) {
    if (!has_ended_) append({why, next_launch});
    has_ended_ = true;
  }

  /// The file is opened for each record, because the program may close descriptors or die.
  void append(const protocol::LaunchOutput& output) {
    const std::string record = protocol::pack(output);
    const os::Fd log(open(request_.log.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
    has_ended_ = !log || !os::write_all(log.get(), protocol::pack(std::uint64_t{record.size()})) ||
                 !os::write_all(log.get(), record);
    bytes_written_ += record.size();
  }

  intercept::AllocationTracker& allocations_;
  protocol::pass::CompareBuilds request_;
  std::mutex mutex_;
  ElementLayouts layouts_;
  WatchedMemory memory_;
  std::optional<protocol::LaunchOutput> output_;
  std::optional<os::Stopwatch> since_first_launch_;
  std::uint64_t latest_launch_ = 0;
  std::uint64_t bytes_written_ = 0;
  bool has_ended_ = false;
};

}  // namespace

void add_comparison_interceptors(const protocol::pass::CompareBuilds& request,
                                 intercept::ProcessState& process,
                                 const settings::Settings& settings) {
  auto& allocations = process.chain.add<intercept::AllocationTracker>(process);
  process.chain.add<OutputRecorder>(process, settings, allocations, request);
}

}  // namespace gpuharness::debughooks
