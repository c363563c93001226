#include "tool/results/trace_events.hpp"

#include "tool/results/result.hpp"

namespace gpuharness::results {
namespace {

constexpr std::uint32_t first_device_pid = 100;
constexpr std::uint32_t first_extra_tid = 1 << 23;  // Above any real thread id.

}  // namespace

TraceEvents::TraceEvents(const journal::Names& names, const std::string& program,
                         const os::Path& scratch)
    : names_(names), file_(std::make_shared<TraceFile>(scratch)) {
  put(R"({"displayTimeUnit":"ns","traceEvents":[)", '\n',
      R"({"ph":"M","name":"process_name","pid":)", host_pid, R"(,"tid":0,"ts":0,"args":{"name":)",
      json_string(os::Path(program).filename().string()), "}}");
}

TraceEvents::Place TraceEvents::place_of(const analysis::Track& track) {
  const Place place{
      track.on_device ? first_device_pid + track.device : host_pid,
      track.lane == 0 ? track.id : first_extra_tid + static_cast<std::uint32_t>(tracks_.size())};
  return tracks_.try_emplace({track.on_device, track.device, track.id, track.lane}, place)
      .first->second;
}

void TraceEvents::append_microseconds(std::uint64_t ns) {
  const auto digit = [&](std::uint64_t place) { return static_cast<char>('0' + ns / place % 10); };
  put(ns / 1000, '.', digit(100), digit(10), digit(1));
}

void TraceEvents::begin(char phase, std::string_view category, std::string_view quoted_name,
                        Place place, std::uint64_t ns) {
  file_->drain();
  put(",\n{\"ph\":\"", phase, R"(","cat":")", category, R"(","name":)", quoted_name, R"(,"pid":)",
      place.pid, R"(,"tid":)", place.tid, R"(,"ts":)");
  append_microseconds(ns);
}

void TraceEvents::begin_slice(const Span& span, std::string_view category,
                              std::string_view quoted_name) {
  begin('X', category, quoted_name, span.place, span.start);
  put(R"(,"dur":)");
  append_microseconds(span.end - span.start);
  put(R"(,"args":{)");
}

const std::string& TraceEvents::quoted(journal::TextId id, bool is_kernel) {
  auto& text = (is_kernel ? kernel_names_ : texts_)[id];
  if (text.empty()) text = json_string(is_kernel ? names_.kernel(id) : names_.text(id));
  return text;
}

void TraceEvents::call(const Span& span, const journal::Call& call, std::string_view more) {
  begin_slice(span, call.is_driver != 0 ? "cuda_driver" : "cuda_runtime", quoted(call.name));
  put(more);
  if (call.end == 0) put(R"("returned":false,)");
  if (call.result != 0) put(R"("error":)", call.result, ',');
  put(R"("correlation":)", call.correlation, "}}");
}

void TraceEvents::begin_kernel(const Span& span, const auto& record, std::string_view more) {
  begin_slice(span, "kernel", quoted(record.name, true));
  put(more, R"("grid":)", record.grid, R"(,"block":)", record.block, R"(,"shared memory":)",
      record.shared_bytes, ',');
}

void TraceEvents::work(const Span& span, const journal::DeviceWork& work, std::uint64_t launch,
                       std::string_view more) {
  if (work.kind == journal::WorkKind::kernel) {
    const auto known = names_.local_bytes.find(work.name);
    begin_kernel(span, work, more);
    put(R"("registers per thread":)", work.registers, R"(,"local memory per thread":)",
        std::max(work.local_bytes, known != names_.local_bytes.end() ? known->second : 0), ',');
  } else {
    begin_slice(span, work.kind == journal::WorkKind::copy ? "gpu_memcpy" : "gpu_memset",
                quoted(work.name));
    put(R"("bytes":)", work.bytes, ',');
  }
  put(R"("device":)", work.device, R"(,"context":)", work.context, ',');
  if (work.graph != 0) put(R"("graph":)", work.graph, ',');
  if (!work.timed()) put(R"("timed":false,)");
  if (launch != 0) put(R"("launch":)", launch, ',');
  put(R"("stream":)", work.stream, R"(,"correlation":)", work.correlation, "}}");
}

void TraceEvents::bare_launch(const Span& span, const journal::Launch& launch,
                              std::string_view more) {
  begin_kernel(span, launch, more);
  put(R"("timed":false,"launch":)", launch.number, R"(,"stream":)", launch.stream,
      R"(,"correlation":)", launch.correlation, "}}");
}

/// Each arrow has its own id, because one graph launch leads to many kernels.
void TraceEvents::arrow(const Span& from, const Span& to) {
  begin('s', "ac2g", R"("ac2g")", from.place, from.start);
  put(R"(,"id":)", ++arrows_, '}');
  begin('f', "ac2g", R"("ac2g")", to.place, to.start);
  put(R"(,"id":)", arrows_, R"(,"bp":"e"})");
}

void TraceEvents::describe_tracks() {
  std::set<std::uint32_t> devices;
  std::uint32_t order = 0;
  for (const auto& [key, place] : tracks_) {
    const auto [on_device, device, id, lane] = key;
    if (on_device && devices.insert(device).second) {
      const auto known = names_.devices.find(device);
      const auto model = known == names_.devices.end() ? "" : names_.text(known->second.name);
      begin('M', "__metadata", R"("process_name")", {place.pid, 0}, 0);
      put(R"(,"args":{"name":)",
          json_string(os::trim("GPU " + std::to_string(device) + " " + model)), "}}");
    }
    begin('M', "__metadata", R"("thread_name")", place, 0);
    put(R"(,"args":{"name":)",
        json_string(analysis::track_name({on_device, device, id, lane}, names_)), "}}");
    begin('M', "__metadata", R"("thread_sort_index")", place, 0);
    put(R"(,"args":{"sort_index":)", order++, "}}");
  }
}

std::shared_ptr<TraceFile> TraceEvents::finish(std::string_view other_data) {
  describe_tracks();
  put("\n],\"otherData\":", other_data, "}\n");
  return std::move(file_);
}

}  // namespace gpuharness::results
