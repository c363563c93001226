#include "tool/results/chrome_trace.hpp"

#include <fmt/format.h>

#include "common/os/signature.hpp"
#include "tool/results/trace_stream.hpp"

namespace gpuharness::results {
namespace {

using analysis::Slice;
using analysis::SliceKind;

class Writer {
 public:
  Writer(const journal::Scope& scope, const journal::Names& names, const Result& result,
         CallStacks* stacks, TraceEvents events)
      : scope_(scope),
        names_(names),
        result_(result),
        stacks_(stacks),
        events_(std::move(events)) {}

  std::shared_ptr<TraceFile> write() {
    if (!scope_.overflow) {
      for (const auto& launch : scope_.launches) launch_number_[launch.correlation] = launch.number;
    }
    for (const auto& slice : timeline_.slices) write_slice(slice);
    write_marks();
    write_memory();
    return events_.finish(fmt::format(
        R"({{"case":{},"complete":{},"dropped":{},"reason":{}}})", json_string(result_.ref.name),
        result_.capture.complete, result_.capture.dropped, json_string(result_.capture.reason)));
  }

 private:
  TraceEvents::Span span_of(const Slice& slice) {
    return {events_.place_of(timeline_.tracks[slice.track]), slice.start, slice.end};
  }

  void write_slice(const Slice& slice) {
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
      events_.call(span, call, stacks_ != nullptr ? stack_of(call) : "");
      caller_[call.correlation] = &slice;  // Host tracks come first.
    } else if (slice.kind == SliceKind::work) {
      const auto& work = scope_.work[slice.record];
      events_.work(span, work, launch_number_[work.correlation], arguments_of(work));
      write_arrow(work.correlation, span);
    } else {
      const auto& launch = scope_.launches[slice.record];
      events_.bare_launch(span, launch, arguments_of(launch));
      write_arrow(launch.correlation, span);
    }
  }

  std::string stack_of(const journal::Call& call) {
    const os::Stack& stack = stacks_->of(call.correlation, scope_, names_);
    os::Strings frames;
    const os::Frame* frame = os::caller_in(stack);
    for (; frame != nullptr && frame != stack.data() + stack.size() && frames.size() < 8; ++frame) {
      if (frame->function.find("testing::internal::") != std::string::npos) break;
      frames.push_back(json_string(frame->describe()));
    }
    return frames.empty() ? "" : R"("stack":[)" + os::join(frames, ",") + "],";
  }

  std::string arguments_of(const auto& kernel) const {
    const auto found = scope_.arguments.find(kernel.correlation);
    if (found == scope_.arguments.end()) return {};
    const os::Strings types = os::parameter_types(names_.kernel(kernel.name));
    os::Strings values = os::split(names_.text(found->second), " ");
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = json_string(
          os::value_text(os::from_hex(values[i]), types.size() == values.size() ? types[i] : ""));
    }
    return R"("arguments":[)" + os::join(values, ",") + "],";
  }

  void write_arrow(std::uint32_t correlation, const TraceEvents::Span& to) {
    if (const auto found = caller_.find(correlation); found != caller_.end())
      events_.arrow(span_of(*found->second), to);
  }

  void begin_mark(std::string_view category, std::string_view quoted_name, std::uint32_t thread,
                  std::uint64_t time) {
    events_.begin('i', category, quoted_name, events_.place_of({.id = thread}),
                  timeline_.relative(time));
  }

  void write_marks() {
    for (const auto& range : scope_.ranges) {
      if (range.edge != journal::RangeEdge::mark) continue;
      begin_mark("user_annotation", events_.quoted(range.name), range.thread, range.time);
      events_.put(R"(,"s":"t","args":{}})");
    }
    for (const auto& failure : scope_.failures) {
      const bool is_break_request = failure.is_break_request != 0;
      begin_mark(is_break_request ? "debug" : "failure",
                 is_break_request ? R"("break_at_next_launch")" : R"("assertion failed")",
                 failure.thread, failure.time);
      events_.put(R"(,"s":"p","args":{"file":)", events_.quoted(failure.file), R"(,"line":)",
                  failure.line, R"(,"message":)", events_.quoted(failure.message), "}}");
    }
    const auto thread = scope_.begin ? scope_.begin->thread : 0;
    if (result_.fault) {
      begin_mark("fault", json_string(result_.fault->error), thread,
                 scope_.fault ? scope_.fault->time : scope_.last_time);
      events_.put(R"(,"s":"p","args":{}})");
    }
    if (result_.capture.complete) return;
    begin_mark("capture", R"("capture incomplete")", thread, 0);
    events_.put(R"(,"s":"g","args":{"reason":)", json_string(result_.capture.reason), "}}");
  }

  void write_memory() {
    for (const auto& point : scope_.memory.curve()) {
      events_.begin('C', "memory", R"("memory")", {TraceEvents::host_pid, 0},
                    timeline_.relative(point.time));
      events_.put(R"(,"args":{"device bytes":)", point.device_bytes, R"(,"pinned bytes":)",
                  point.pinned_bytes, "}}");
    }
  }

  const journal::Scope& scope_;
  const journal::Names& names_;
  const Result& result_;
  CallStacks* stacks_;
  TraceEvents events_;
  analysis::Timeline timeline_ = analysis::lay_out(scope_, names_);
  std::unordered_map<std::uint32_t, const Slice*> caller_;
  std::unordered_map<std::uint32_t, std::uint64_t> launch_number_;
};

}  // namespace

std::shared_ptr<TraceFile> chrome_trace(const journal::Scope& scope, const journal::Names& names,
                                        const Result& result, CallStacks* stacks,
                                        const os::Path& scratch) {
  return Writer(scope, names, result, stacks,
                scope.overflow ? static_cast<TraceStream&>(*scope.overflow).finish(scope)
                               : TraceEvents(names, result.invocation.program, scratch))
      .write();
}

}  // namespace gpuharness::results
