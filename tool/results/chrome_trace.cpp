#include "tool/results/chrome_trace.hpp"

#include <fmt/core.h>

#include "common/os/library_code.hpp"
#include "common/os/signature.hpp"
#include "tool/results/json_text.hpp"
#include "tool/results/trace_stream.hpp"

namespace gpuharness::results {
namespace {

class ScopeTraceWriter {
 public:
  ScopeTraceWriter(const journal::Scope& scope, const journal::Names& names, const Result& result,
                   CallStacks* stacks, TraceEvents& events)
      : scope_(scope), names_(names), result_(result), stacks_(stacks), events_(events) {}

  void write_test_process() {
    write_work();
    write_failures();
    write_fault();
    write_incomplete_capture();
    write_memory_curve();
  }

  void write_child(const std::string& title) {
    events_.begin_child(title);
    std::erase_if(timeline_.slices, [](auto& slice) { return slice.kind == SliceKind::scope; });
    write_work();
  }

 private:
  using Phase = TraceEvents::Phase;
  using SliceKind = analysis::SliceKind;

  void write_work() {
    if (!scope_.overflow) {
      for (const auto& launch : scope_.launches)
        launch_numbers_[launch.correlation] = launch.number;
    }
    for (const auto& slice : timeline_.slices) write_slice(slice);
    write_nvtx_marks();
  }

  TraceEvents::Span span_of(const analysis::Slice& slice) {
    return {events_.row_of(timeline_.tracks[slice.track]), slice.start, slice.end};
  }

  void write_slice(const analysis::Slice& slice) {
    const auto span = span_of(slice);
    if (slice.kind == SliceKind::scope) {
      events_.begin_slice(span, result_.is_setup ? "setup" : "test", json_string(result_.ref.name));
      events_.put(R"("status":")", name_of(result_.status), R"("}})");
    } else if (slice.kind == SliceKind::range) {
      const auto& range = scope_.ranges[slice.record];
      events_.begin_slice(span, "user_annotation", events_.quoted(range.name));
      events_.put(R"("domain":)", events_.quoted(range.domain), "}}");
    } else if (slice.kind == SliceKind::call) {
      const auto& call = scope_.calls[slice.record];
      events_.add_call(span, call, stack_member(call));
      // The host's slices come first, so this is known by the time that the call's work is written.
      call_slices_[call.correlation] = &slice;
    } else if (slice.kind == SliceKind::work) {
      const auto& work = scope_.work[slice.record];
      events_.add_work(span, work, launch_numbers_[work.correlation], arguments_member(work));
      write_arrow(work.correlation, span);
    } else {
      const auto& launch = scope_.launches[slice.record];
      events_.add_launch_without_record(span, launch, arguments_member(launch));
      write_arrow(launch.correlation, span);
    }
  }

  /// Gives `"stack":[...],` with the user's own frames, or nothing if there are none.
  std::string stack_member(const journal::Call& call) {
    constexpr std::size_t most_frames = 8;
    if (stacks_ == nullptr) return {};
    const os::Stack& stack = stacks_->of(call.correlation, scope_, names_);
    const os::Frame* caller = os::caller_in(stack);
    if (caller == nullptr) return {};

    os::Strings frames;
    for (const os::Frame& frame : std::span(caller, stack.data() + stack.size())) {
      if (os::is_test_runner(frame) || frames.size() == most_frames) break;
      frames.push_back(json_string(frame.describe()));
    }
    return frames.empty() ? "" : R"("stack":[)" + os::join(frames, ",") + "],";
  }

  /// Gives `"arguments":[...],` for a Launch or a DeviceWork, or nothing if none were recorded.
  std::string arguments_member(const auto& kernel) const {
    const auto recorded = scope_.arguments.find(kernel.correlation);
    if (recorded == scope_.arguments.end()) return {};
    os::Strings values = os::split(names_.text(recorded->second), " ");
    os::Strings types = os::parameter_types(names_.kernel(kernel.name));
    // The name of an extern "C" kernel holds no types, so its values are shown in hexadecimal.
    if (types.size() != values.size()) types.assign(values.size(), "");
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = json_string(os::value_text(os::from_hex(values[i]), types[i]));
    }
    return R"("arguments":[)" + os::join(values, ",") + "],";
  }

  void write_arrow(std::uint32_t correlation, const TraceEvents::Span& to) {
    const auto call = call_slices_.find(correlation);
    if (call != call_slices_.end()) events_.add_arrow(span_of(*call->second), to);
  }

  /// The caller adds "s", which is how far viewers draw the mark: "t" across its thread, "p" across
  /// its process, or "g" across the whole trace.
  void begin_mark(std::string_view category, std::string_view quoted_name, std::uint32_t thread,
                  std::uint64_t time) {
    events_.begin(Phase::instant, category, quoted_name, events_.row_of({.id = thread}),
                  timeline_.relative(time));
  }

  std::uint32_t case_thread() const { return scope_.begin ? scope_.begin->thread : 0; }

  void write_nvtx_marks() {
    for (const auto& range : scope_.ranges) {
      if (range.edge != journal::RangeEdge::mark) continue;
      begin_mark("user_annotation", events_.quoted(range.name), range.thread, range.time);
      events_.put(R"(,"s":"t","args":{}})");
    }
  }

  void write_failures() {
    for (const auto& failure : scope_.failures) {
      if (failure.is_break_request != 0) {
        begin_mark("debug", R"("break_at_next_launch")", failure.thread, failure.time);
      } else {
        begin_mark("failure", R"("assertion failed")", failure.thread, failure.time);
      }
      events_.put(R"(,"s":"p","args":{"file":)", events_.quoted(failure.file), R"(,"line":)",
                  failure.line, R"(,"message":)", events_.quoted(failure.message), "}}");
    }
  }

  void write_fault() {
    if (!result_.fault) return;
    // A hang has no record of its own, and is marked at the last time that is known.
    const std::uint64_t time = scope_.fault ? scope_.fault->time : scope_.last_time;
    begin_mark("fault", json_string(result_.fault->error), case_thread(), time);
    events_.put(R"(,"s":"p","args":{}})");
  }

  void write_incomplete_capture() {
    if (result_.capture.complete) return;
    begin_mark("capture", R"("capture incomplete")", case_thread(), 0);
    events_.put(R"(,"s":"g","args":{"reason":)", json_string(result_.capture.reason), "}}");
  }

  void write_memory_curve() {
    for (const auto& point : scope_.memory.curve()) {
      events_.begin(Phase::counter, "memory", R"("memory")", {TraceEvents::host_pid, 0},
                    timeline_.relative(point.time));
      events_.put(R"(,"args":{"device bytes":)", point.device_bytes, R"(,"pinned bytes":)",
                  point.pinned_bytes, "}}");
    }
  }

  const journal::Scope& scope_;
  const journal::Names& names_;
  const Result& result_;
  CallStacks* stacks_;
  TraceEvents& events_;
  analysis::Timeline timeline_ = analysis::lay_out(scope_);
  // The key of both maps is the correlation id.
  std::unordered_map<std::uint32_t, const analysis::Slice*> call_slices_;
  std::unordered_map<std::uint32_t, std::uint64_t> launch_numbers_;
};

}  // namespace

std::shared_ptr<TraceFile> chrome_trace(const journal::Scope& scope, const journal::Names& names,
                                        const Result& result, CallStacks* stacks,
                                        const os::Path& scratch) {
  TraceEvents events = scope.overflow ? static_cast<TraceStream&>(*scope.overflow).finish(scope)
                                      : TraceEvents(names, result.invocation.program, scratch);
  ScopeTraceWriter(scope, names, result, stacks, events).write_test_process();
  for (const journal::ChildScope& child : scope.children)
    ScopeTraceWriter(child.records, names, result, stacks, events).write_child(child.title);
  const analysis::CaptureState& capture = result.capture;
  return events.finish(fmt::format(R"({{"case":{},"complete":{},"dropped":{},"reason":{}}})",
                                   json_string(result.ref.name), capture.complete, capture.dropped,
                                   json_string(capture.reason)));
}

}  // namespace gpuharness::results
