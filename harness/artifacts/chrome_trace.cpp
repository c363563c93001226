#include "harness/artifacts/chrome_trace.hpp"

#include <fmt/format.h>

#include <set>
#include <unordered_map>

#include "harness/analysis/timeline.hpp"
#include "harness/artifacts/trace_file.hpp"
#include "harness/os/signature.hpp"

namespace gpuharness::artifacts {
namespace {

using analysis::Slice;
using analysis::SliceKind;
using analysis::Track;

constexpr std::size_t gzip_above_slices = 20'000;
constexpr std::uint32_t host_pid = 1;
constexpr std::uint32_t first_device_pid = 100;
constexpr std::uint32_t first_extra_tid = 1 << 23;  // Above any real thread id.

struct Place {
  std::uint32_t pid;
  std::uint32_t tid;
};

class Writer {
 public:
  Writer(const trace::Scope& scope, const trace::Names& names, const Result& result,
         CallStacks* stacks)
      : scope_(scope), names_(names), result_(result), stacks_(stacks) {}

  std::string write(const os::Path& folder) {
    std::string name = timeline_.slices.size() > gzip_above_slices ? "trace.json.gz" : "trace.json";
    file_.emplace(folder / name);
    put(R"({{"displayTimeUnit":"ns","otherData":{{"case":{},"complete":{},"dropped":{},)"
        R"("reason":{}}},"traceEvents":[)"
        "\n"
        R"({{"ph":"M","name":"process_name","pid":{},"tid":0,"ts":0,"args":{{"name":{}}}}})",
        json_string(result_.ref.name), result_.capture.complete, result_.capture.dropped,
        json_string(result_.capture.reason), host_pid,
        json_string(os::Path(result_.invocation.program).filename().string()));
    for (const auto& launch : scope_.launches) launch_number_[launch.correlation] = launch.number;
    write_tracks();
    for (const auto& slice : timeline_.slices) write_slice(slice);
    write_marks();
    write_memory();
    put("\n]}}\n");
    file_->write({buffer_.data(), buffer_.size()});
    file_->commit();
    return name;
  }

 private:
  template <class... Args>
  void put(fmt::format_string<Args...> format, Args&&... args) {
    fmt::format_to(fmt::appender(buffer_), format, std::forward<Args>(args)...);
  }

  /// Starts an event; the caller adds its other members and the closing brace.
  void begin(char phase, std::string_view category, std::string_view quoted_name, Place place,
             std::uint64_t ns) {
    if (buffer_.size() > (256 << 10)) {
      file_->write({buffer_.data(), buffer_.size()});
      buffer_.clear();
    }
    put(",\n"
        R"({{"ph":"{}","cat":"{}","name":{},"pid":{},"tid":{},"ts":{}.{:03})",
        phase, category, quoted_name, place.pid, place.tid, ns / 1000, ns % 1000);
  }

  void begin_slice(const Slice& slice, std::string_view category, std::string_view quoted_name) {
    begin('X', category, quoted_name, place_of(slice.track), slice.start);
    const auto ns = slice.end - slice.start;
    put(R"(,"dur":{}.{:03},"args":{{)", ns / 1000, ns % 1000);
  }

  const std::string& quoted(trace::TextId id, bool is_kernel = false) {
    auto& text = (is_kernel ? kernel_names_ : texts_)[id];
    if (text.empty()) text = json_string(is_kernel ? names_.kernel(id) : names_.text(id));
    return text;
  }

  Place place_of(std::uint32_t index) const {
    const Track& track = timeline_.tracks[index];
    return {track.on_device ? first_device_pid + track.device : host_pid,
            track.lane == 0 ? track.id : first_extra_tid + index};
  }

  void write_tracks() {
    std::set<std::uint32_t> devices;
    for (std::uint32_t index = 0; index < timeline_.tracks.size(); ++index) {
      const Track& track = timeline_.tracks[index];
      if (track.on_device && devices.insert(track.device).second) {
        const auto known = names_.devices.find(track.device);
        const auto model = known == names_.devices.end() ? "" : names_.text(known->second.name);
        begin('M', "__metadata", R"("process_name")", {place_of(index).pid, 0}, 0);
        put(R"(,"args":{{"name":{}}}}})",
            json_string(os::trim(fmt::format("GPU {} {}", track.device, model))));
      }
      begin('M', "__metadata", R"("thread_name")", place_of(index), 0);
      put(R"(,"args":{{"name":{}}}}})", json_string(track.name));
      begin('M', "__metadata", R"("thread_sort_index")", place_of(index), 0);
      put(R"(,"args":{{"sort_index":{}}}}})", index);
    }
  }

  void write_slice(const Slice& slice) {
    if (slice.kind == SliceKind::scope) {
      begin_slice(slice, result_.is_setup ? "setup" : "test", json_string(result_.ref.name));
      put(R"("status":"{}"}}}})", name_of(result_.status));
    } else if (slice.kind == SliceKind::range) {
      const auto& range = scope_.ranges[slice.record];
      begin_slice(slice, "user_annotation", quoted(range.name));
      put(R"("domain":{}}}}})", quoted(range.domain));
    } else if (slice.kind == SliceKind::call) {
      const auto& call = scope_.calls[slice.record];
      begin_slice(slice, call.is_driver != 0 ? "cuda_driver" : "cuda_runtime", quoted(call.name));
      if (stacks_ != nullptr) write_stack(stacks_->of(call.correlation, scope_, names_));
      if (call.end == 0) put(R"("returned":false,)");
      if (call.result != 0) put(R"("error":{},)", call.result);
      put(R"("correlation":{}}}}})", call.correlation);
      caller_[call.correlation] = &slice;  // Host tracks come first.
    } else if (slice.kind == SliceKind::work) {
      write_work(slice, scope_.work[slice.record]);
    } else {
      const auto& launch = scope_.launches[slice.record];
      write_work(slice, {.name = launch.name,
                         .correlation = launch.correlation,
                         .stream = launch.stream,
                         .grid = launch.grid,
                         .block = launch.block,
                         .shared_bytes = launch.shared_bytes});
    }
  }

  void write_stack(const os::Stack& stack) {
    os::Strings frames;
    const os::Frame* frame = os::caller_in(stack);
    for (; frame != nullptr && frame != stack.data() + stack.size() && frames.size() < 8; ++frame) {
      if (frame->function.find("testing::internal::") != std::string::npos) break;
      frames.push_back(json_string(frame->describe()));
    }
    if (!frames.empty()) put(R"("stack":[{}],)", fmt::join(frames, ","));
  }

  void write_arguments(const trace::Work& work) {
    const auto found = scope_.arguments.find(work.correlation);
    if (found == scope_.arguments.end()) return;
    const os::Strings types = os::parameter_types(names_.kernel(work.name));
    os::Strings values = os::split(names_.text(found->second), " ");
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = json_string(
          os::value_text(os::from_hex(values[i]), types.size() == values.size() ? types[i] : ""));
    }
    put(R"("arguments":[{}],)", fmt::join(values, ","));
  }

  void write_work(const Slice& slice, const trace::Work& work) {
    if (work.kind == trace::WorkKind::kernel) {
      begin_slice(slice, "kernel", quoted(work.name, true));
      write_arguments(work);
      put(R"("grid":[{}],"block":[{}],"shared memory":{},)", fmt::join(work.grid, ","),
          fmt::join(work.block, ","), work.shared_bytes);
      if (slice.kind == SliceKind::work) {
        put(R"("registers per thread":{},"local memory per thread":{},)", work.registers,
            work.local_bytes);
      }
    } else {
      begin_slice(slice, work.kind == trace::WorkKind::copy ? "gpu_memcpy" : "gpu_memset",
                  quoted(work.name));
      put(R"("bytes":{},)", work.bytes);
    }
    if (slice.kind == SliceKind::work)
      put(R"("device":{},"context":{},)", work.device, work.context);
    if (work.graph != 0) put(R"("graph":{},)", work.graph);
    if (!work.timed()) put(R"("timed":false,)");
    const auto number = launch_number_.find(work.correlation);
    if (number != launch_number_.end()) put(R"("launch":{},)", number->second);
    put(R"("stream":{},"correlation":{}}}}})", work.stream, work.correlation);
    write_arrow(slice, work.correlation);
  }

  /// Each arrow has its own id, because one graph launch leads to many kernels.
  void write_arrow(const Slice& to, std::uint32_t correlation) {
    const auto found = caller_.find(correlation);
    if (found == caller_.end()) return;
    const Slice& from = *found->second;
    begin('s', "ac2g", R"("ac2g")", place_of(from.track), from.start);
    put(R"(,"id":{}}})", ++arrows_);
    begin('f', "ac2g", R"("ac2g")", place_of(to.track), to.start);
    put(R"(,"id":{},"bp":"e"}})", arrows_);
  }

  void write_marks() {
    for (const auto& range : scope_.ranges) {
      if (range.edge != trace::RangeEdge::mark) continue;
      begin('i', "user_annotation", quoted(range.name), {host_pid, range.thread},
            timeline_.relative(range.time));
      put(R"(,"s":"t","args":{{}}}})");
    }
    for (const auto& failure : scope_.failures) {
      const bool by_hand = failure.by_hand != 0;
      begin('i', by_hand ? "debug" : "failure",
            by_hand ? R"("break_at_next_launch")" : R"("assertion failed")",
            {host_pid, failure.thread}, timeline_.relative(failure.time));
      put(R"(,"s":"p","args":{{"file":{},"line":{},"message":{}}}}})", quoted(failure.file),
          failure.line, quoted(failure.message));
    }
    if (result_.capture.complete) return;
    begin('i', "capture", R"("capture incomplete")",
          {host_pid, scope_.begin ? scope_.begin->thread : 0}, 0);
    put(R"(,"s":"g","args":{{"reason":{}}}}})", json_string(result_.capture.reason));
  }

  void write_memory() {
    for (const auto& point : scope_.memory.curve()) {
      begin('C', "memory", R"("memory")", {host_pid, 0}, timeline_.relative(point.time));
      put(R"(,"args":{{"device bytes":{},"pinned bytes":{}}}}})", point.device_bytes,
          point.pinned_bytes);
    }
  }

  const trace::Scope& scope_;
  const trace::Names& names_;
  const Result& result_;
  CallStacks* stacks_;
  analysis::Timeline timeline_ = analysis::lay_out(scope_, names_);
  std::optional<TraceFile> file_;
  fmt::memory_buffer buffer_;
  std::unordered_map<trace::TextId, std::string> texts_;
  std::unordered_map<trace::TextId, std::string> kernel_names_;
  std::unordered_map<std::uint32_t, const Slice*> caller_;
  std::unordered_map<std::uint32_t, std::uint64_t> launch_number_;
  std::uint64_t arrows_ = 0;
};

}  // namespace

std::string write_chrome_trace(const os::Path& folder, const trace::Scope& scope,
                               const trace::Names& names, const Result& result,
                               CallStacks* stacks) {
  return Writer(scope, names, result, stacks).write(folder);
}

}  // namespace gpuharness::artifacts
