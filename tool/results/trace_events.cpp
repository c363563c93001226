#include "tool/results/trace_events.hpp"

#include <set>

#include "common/os/text.hpp"
#include "tool/analysis/kernel_names.hpp"
#include "tool/results/json_text.hpp"

namespace gpuharness::results {
namespace {

/// The trace shows each device as a process, and each of its streams as a thread.
constexpr std::uint32_t first_device_pid = 100;
/// A further lane needs a thread id of its own. This one is above any that Linux gives out.
constexpr std::uint32_t first_lane_tid = 1 << 23;

std::string device_title(std::uint32_t device, const journal::Names& names) {
  const auto known = names.devices.find(device);
  const std::string model = known == names.devices.end() ? "" : names.text(known->second.name);
  return os::trim("GPU " + std::to_string(device) + " " + model);
}

}  // namespace

TraceEvents::TraceEvents(const journal::Names& names, const std::string& program,
                         const os::Path& scratch)
    : names_(names), file_(std::make_shared<TraceFile>(scratch)) {
  put(R"({"displayTimeUnit":"ns","traceEvents":[)", '\n');
  // With one event written here, every later one can start with a comma.
  put(R"({"ph":"M","name":"process_name","pid":)", host_pid, R"(,"tid":0,"ts":0,"args":{"name":)",
      json_string(os::Path(program).filename().string()), "}}");
}

TraceEvents::Row TraceEvents::row_of(analysis::Track track) {
  track.child = static_cast<std::uint32_t>(child_titles_.size());
  Row row{host_pid, track.id};
  if (track.on_device) row.pid = first_device_pid + track.device;
  if (track.lane > 0 || (track.on_device && track.child != 0))
    row.tid = first_lane_tid + static_cast<std::uint32_t>(rows_.size());
  return rows_.try_emplace(track, row).first->second;
}

void TraceEvents::append_microseconds(std::uint64_t ns) {
  const auto digit = [&](std::uint64_t place) { return static_cast<char>('0' + ns / place % 10); };
  put(ns / 1000, '.', digit(100), digit(10), digit(1));
}

void TraceEvents::begin(Phase phase, std::string_view category, std::string_view quoted_name,
                        Row row, std::uint64_t ns) {
  file_->compress_if_full();
  put(",\n{\"ph\":\"", static_cast<char>(phase), R"(","cat":")", category, R"(","name":)",
      quoted_name, R"(,"pid":)", row.pid, R"(,"tid":)", row.tid, R"(,"ts":)");
  append_microseconds(ns);
}

void TraceEvents::begin_slice(const Span& span, std::string_view category,
                              std::string_view quoted_name) {
  begin(Phase::slice, category, quoted_name, span.row, span.start);
  put(R"(,"dur":)");
  append_microseconds(span.end - span.start);
  put(R"(,"args":{)");
}

const std::string& TraceEvents::quoted(journal::TextId id) {
  std::string& text = quoted_texts_[id];
  if (text.empty()) text = json_string(names_.text(id));
  return text;
}

const std::string& TraceEvents::quoted_kernel(journal::TextId id) {
  std::string& text = quoted_kernels_[id];
  if (!text.empty()) return text;
  // Every execution repeats the name, so a huge one would make up nearly all of the trace.
  constexpr std::size_t longest_name = 4096;
  const std::string name = names_.kernel(id);
  text = json_string(name.size() <= longest_name ? name : analysis::KernelLabels().of(name));
  return text;
}

void TraceEvents::add_call(const Span& span, const journal::Call& call,
                           std::string_view more_args) {
  begin_slice(span, call.is_driver != 0 ? "cuda_driver" : "cuda_runtime", quoted(call.name));
  put(more_args);
  if (call.end == 0) put(R"("returned":false,)");
  if (call.result != 0) put(R"("error":)", call.result, ',');
  put(R"("correlation":)", unique(call.correlation), "}}");
}

/// `record` is a Launch or a DeviceWork.
void TraceEvents::begin_kernel(const Span& span, const auto& record, std::string_view more_args) {
  begin_slice(span, "kernel", quoted_kernel(record.name));
  put(more_args, R"("grid":)", record.grid, R"(,"block":)", record.block, R"(,"shared memory":)",
      record.shared_bytes, ',');
  if (record.cluster[0] != 0) put(R"("cluster":)", record.cluster, ',');
}

/// `gpuharness debug --launch` takes only the numbers of the test process's own launches.
void TraceEvents::put_launch_number(std::uint64_t number) {
  if (number != 0)
    put(child_titles_.empty() ? R"("launch":)" : R"("launch of child":)", number, ',');
}

void TraceEvents::add_work(const Span& span, const journal::DeviceWork& work,
                           std::uint64_t launch_number, std::string_view more_args) {
  if (work.kind == journal::WorkKind::kernel) {
    // Streamed work has not passed the assembler, which adds the stack frame to CUPTI's figure.
    std::uint32_t local_bytes = work.local_bytes;
    if (const auto known = names_.local_bytes.find(work.name); known != names_.local_bytes.end()) {
      local_bytes = std::max(local_bytes, known->second);
    }
    begin_kernel(span, work, more_args);
    put(R"("registers per thread":)", work.registers, R"(,"local memory per thread":)", local_bytes,
        ',');
  } else {
    const bool is_copy = work.kind == journal::WorkKind::copy;
    begin_slice(span, is_copy ? "gpu_memcpy" : "gpu_memset", quoted(work.name));
    put(R"("bytes":)", work.bytes, ',');
  }
  put(R"("device":)", work.device, R"(,"context":)", work.context, ',');
  if (work.graph != 0) put(R"("graph":)", work.graph, ',');
  if (!work.timed()) put(R"("timed":false,)");
  put_launch_number(launch_number);
  put(R"("stream":)", work.stream, R"(,"correlation":)", unique(work.correlation), "}}");
}

void TraceEvents::add_launch_without_record(const Span& span, const journal::Launch& launch,
                                            std::string_view more_args) {
  begin_kernel(span, launch, more_args);
  put(R"("timed":false,)");
  put_launch_number(launch.number);
  put(R"("stream":)", launch.stream, R"(,"correlation":)", unique(launch.correlation), "}}");
}

/// The correlation cannot serve as the arrow's id, because one graph launch leads to many kernels.
/// "ac2g" is the name that PyTorch's traces give to an arrow from the host to the GPU.
void TraceEvents::add_arrow(const Span& from, const Span& to) {
  const std::uint64_t id = ++arrow_count_;
  begin(Phase::arrow_start, "ac2g", R"("ac2g")", from.row, from.start);
  put(R"(,"id":)", id, '}');
  begin(Phase::arrow_end, "ac2g", R"("ac2g")", to.row, to.start);
  put(R"(,"id":)", id, R"(,"bp":"e"})");
}

void TraceEvents::add_name(std::string_view quoted_kind, Row row, const std::string& name) {
  begin(Phase::metadata, "__metadata", quoted_kind, row, 0);
  put(R"(,"args":{"name":)", json_string(name), "}}");
}

void TraceEvents::name_rows() {
  std::set<std::uint32_t> named_devices;
  std::uint32_t position = 0;
  for (const auto& [track, row] : rows_) {
    if (track.on_device && named_devices.insert(track.device).second) {
      add_name(R"("process_name")", {row.pid, 0}, device_title(track.device, names_));
    }
    add_name(R"("thread_name")", row,
             analysis::track_name(track, names_) +
                 (track.child != 0 ? " of " + child_titles_[track.child - 1] : ""));
    begin(Phase::metadata, "__metadata", R"("thread_sort_index")", row, 0);
    put(R"(,"args":{"sort_index":)", position++, "}}");
  }
}

std::shared_ptr<TraceFile> TraceEvents::finish(std::string_view other_data) {
  name_rows();
  put("\n],\"otherData\":", other_data, "}\n");
  return std::move(file_);
}

}  // namespace gpuharness::results
