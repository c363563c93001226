#include "tool/results/result.hpp"

#include <nlohmann/json.hpp>

#include "tool/frameworks/invocations.hpp"
#include "tool/results/json_file.hpp"

using Json = nlohmann::ordered_json;

// The library's macros serve only its unordered type, which would bury "name" and "status".
// NOLINTBEGIN(bugprone-macro-parentheses)
#define GPUHARNESS_WRITE(member) json[#member] = value.member;
#define GPUHARNESS_READ(member) \
  if (json.contains(#member) && !json.at(#member).is_null()) json.at(#member).get_to(value.member);
#define GPUHARNESS_WRITE_IF_KNOWN(member) \
  if (value.member != decltype(value.member){}) json[#member] = value.member;
#define GPUHARNESS_JSON(...) GPUHARNESS_CONVERSIONS(GPUHARNESS_WRITE, __VA_ARGS__)
#define GPUHARNESS_SPARSE_JSON(...) GPUHARNESS_CONVERSIONS(GPUHARNESS_WRITE_IF_KNOWN, __VA_ARGS__)
#define GPUHARNESS_CONVERSIONS(write, Type, ...)                            \
  inline void to_json(Json& json, const Type& value) {                      \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(write, __VA_ARGS__))           \
  }                                                                         \
  inline void from_json(const Json& json, Type& value) {                    \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(GPUHARNESS_READ, __VA_ARGS__)) \
  }
// NOLINTEND(bugprone-macro-parentheses)

namespace gpuharness::protocol {
GPUHARNESS_JSON(Invocation, framework, program, arguments, directory, environment)
GPUHARNESS_JSON(CaseRef, iteration, seed, first_seed, earlier_cases, first_case)
}  // namespace gpuharness::protocol

namespace gpuharness::settings {
GPUHARNESS_JSON(Origin, job, whole_suite, host, rank, ranks, shard, shards)
}  // namespace gpuharness::settings

namespace gpuharness::analysis {
GPUHARNESS_JSON(Totals, kernels, launches, copies, copied_bytes, memsets, syncs, gpu_ns,
                peak_device_bytes)
GPUHARNESS_JSON(CaptureState, complete, dropped, reason, totals_exact, notes)
GPUHARNESS_JSON(KernelRow, name, count, timed, total_ns, min_ns, median_ns, spread_ns, max_ns,
                registers, shared_bytes, local_bytes)
GPUHARNESS_JSON(ApiRow, name, count, total_ns, max_ns)
GPUHARNESS_JSON(LaunchNote, number, kernel, grid, block, stream, refused)
// NOLINTBEGIN(readability-container-size-empty): the macro serves numbers too.
GPUHARNESS_SPARSE_JSON(Finding, rule, message, kernel, launch, bytes, file, line)
GPUHARNESS_SPARSE_JSON(Fault, error, kernel, candidates, launch, stream, file, line, detail, thread,
                       block, address, nearest_allocation, host_call, host_stack, gpu_idle, replay)
// NOLINTEND(readability-container-size-empty)
}  // namespace gpuharness::analysis

namespace gpuharness::results {

GPUHARNESS_JSON(FailureNote, message, file, line, launches_before)
GPUHARNESS_JSON(BenchmarkPass, pass, iterations, loop_ns, cold_l2, repeats_gpu_ns)
GPUHARNESS_JSON(Excerpt, file, first_line, lines)
GPUHARNESS_JSON(RunInfo, id, invocation, settings, timing_pass, origin)
GPUHARNESS_JSON(Result, capture, totals, failures, findings, sources, file, line, run, origin,
                started_unix_ms, duration_ns, gpus, kernels, api, last_launches, invocation)

namespace {

constexpr std::array status_names{"passed", "failed", "skipped", "crashed", "hung"};

std::string dump(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

journal::Status status_named(const std::string& name) {
  const auto* found = std::find(status_names.begin(), status_names.end(), name);
  if (found == status_names.end()) throw std::runtime_error("unknown status " + json_string(name));
  return static_cast<journal::Status>(found - status_names.begin());
}

}  // namespace

const char* name_of(journal::Status status) {
  const auto index = static_cast<std::size_t>(status);
  return index < status_names.size() ? status_names[index] : "crashed";
}

std::string to_json(const Result& result, int indent) {
  Json json{
      {"format", result_format}, {"name", result.ref.name}, {"status", name_of(result.status)}};
  json["trace"] = result.trace.empty() ? Json() : Json(result.trace);
  json["rerun"] = frameworks::shell_command(
      result.is_setup ? result.invocation : frameworks::alone(result.invocation, result.ref));
  if (result.fault) {
    json["fault"] = {{"error", ""}, {"kernel", nullptr}};
    to_json(json["fault"], *result.fault);
  }
  if (result.benchmark) json["benchmark"] = *result.benchmark;
  to_json(json, result);
  json["attempt"] = result.ref;
  return dump(json, indent) + "\n";
}

std::string to_json(const RunInfo& run) {
  Json json{{"format", result_format}};
  to_json(json, run);
  return dump(json, 1) + "\n";
}

std::string json_string(std::string_view text) { return dump(Json(text), -1); }

std::string valid_utf8(std::string_view text) {
  const bool ascii = std::all_of(text.begin(), text.end(), [](char c) { return (c & 0x80) == 0; });
  return ascii ? std::string(text) : Json::parse(json_string(text)).get<std::string>();
}

Result read_result(const os::Path& file) {
  return read_json<Json>(file, result_format, [&](const Json& json) {
    Result result;
    from_json(json, result);
    if (json.contains("attempt")) json.at("attempt").get_to(result.ref);
    json.at("name").get_to(result.ref.name);
    result.status = status_named(json.at("status").get<std::string>());
    if (!json.at("trace").is_null()) json.at("trace").get_to(result.trace);
    if (result.trace.find('/') != std::string::npos) {
      throw std::runtime_error("its trace is not in its own folder");
    }
    if (json.contains("fault")) result.fault = json.at("fault").get<analysis::Fault>();
    if (json.contains("benchmark")) result.benchmark = json.at("benchmark").get<BenchmarkPass>();
    result.is_setup = file.filename() == "setup.json";
    return result;
  });
}

RunInfo read_run_info(const os::Path& file) {
  return read_json<Json>(file, result_format, [](const Json& json) { return json.get<RunInfo>(); });
}

}  // namespace gpuharness::results
