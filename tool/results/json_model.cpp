#include "tool/results/json_model.hpp"

#include <limits>

#include "common/protocol/secrets.hpp"
#include "tool/frameworks/invocations.hpp"

namespace gpuharness::results {
namespace {

/// The library would read -1 as a huge count, and 1.5 as 1.
void require_json_count(const Json& json, const char* key, std::uint64_t most) {
  if (json.is_number_unsigned() && json.get<std::uint64_t>() <= most) return;
  throw std::runtime_error(json_string(key) + " must be a whole number from 0 to " +
                           std::to_string(most));
}

template <class Value>
void read_json_member(const Json& json, const char* key, Value& value) {
  if (!json.is_object() && !json.is_null()) {
    throw std::runtime_error("an object with " + json_string(key) + " is expected in place of " +
                             os::shorten(json_text(json), 40));
  }
  const auto found = json.find(key);
  if (found == json.end() || found->is_null()) return;
  if constexpr (std::is_unsigned_v<Value> && !std::is_same_v<Value, bool>) {
    require_json_count(*found, key, std::numeric_limits<Value>::max());
  }
  found->get_to(value);
}

template <class Value>
void read_json_member(const Json& json, const char* key, std::optional<Value>& value) {
  const auto found = json.find(key);
  if (found != json.end() && !found->is_null()) read_json_member(json, key, value.emplace());
}

template <class Value>
void write_json_member(Json& json, const char* key, const Value& value) {
  json[key] = value;
}

template <class Value>
void write_json_member_if_set(Json& json, const char* key, const Value& value) {
  // NOLINTNEXTLINE(readability-container-size-empty): the value may also be a number.
  if (value != Value{}) json[key] = value;
}

template <class Value>
void write_json_member_if_set(Json& json, const char* key, const std::optional<Value>& value) {
  if (value) json[key] = *value;
}

/// Release 0.1.0 did not list the files that it saved. This gives those that a fault proves,
/// because it names the file or holds what only that file's tool can tell.
os::Strings files_proven_by(const analysis::Fault& fault) {
  const std::string file = fault.is_hang() ? "hang.txt" : "sanitizer.txt";
  const bool has_tools_answer =
      fault.is_hang() ? !fault.gpu_idle && fault.line != 0 : !fault.thread.empty();
  if (has_tools_answer || fault.replay.ends_with("see " + file)) return {file};
  return {};
}

protocol::Invocation invocation_to_store(protocol::Invocation invocation) {
  invocation.arguments = protocol::without_secrets(std::move(invocation.arguments));
  return invocation;
}

}  // namespace
}  // namespace gpuharness::results

// GPUHARNESS_JSON(Type, members...) maps each member to the key of the same name, in the order
// given. GPUHARNESS_SPARSE_JSON also leaves out the members that are empty or zero. The library's
// own macros cannot be used, because they serve only its type that sorts the keys.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define GPUHARNESS_READ(member) results::read_json_member(json, #member, value.member);
#define GPUHARNESS_WRITE(member) results::write_json_member(json, #member, value.member);
#define GPUHARNESS_WRITE_IF_SET(member) \
  results::write_json_member_if_set(json, #member, value.member);
#define GPUHARNESS_CONVERSIONS(write, Type, ...)                            \
  inline void to_json(results::Json& json, const Type& value) {             \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(write, __VA_ARGS__))           \
  }                                                                         \
  inline void from_json(const results::Json& json, Type& value) {           \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(GPUHARNESS_READ, __VA_ARGS__)) \
  }
#define GPUHARNESS_JSON(...) GPUHARNESS_CONVERSIONS(GPUHARNESS_WRITE, __VA_ARGS__)
#define GPUHARNESS_SPARSE_JSON(...) GPUHARNESS_CONVERSIONS(GPUHARNESS_WRITE_IF_SET, __VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)

// The library finds the conversions of a type only in that type's namespace.

namespace gpuharness::protocol {

inline void to_json(results::Json& json, const Invocation& invocation) {
  const Invocation value = results::invocation_to_store(invocation);
  NLOHMANN_JSON_EXPAND(
      NLOHMANN_JSON_PASTE(GPUHARNESS_WRITE, framework, program, arguments, directory, environment))
}

inline void from_json(const results::Json& json, Invocation& value){
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(GPUHARNESS_READ, framework, program, arguments,
                                             directory, environment))}

GPUHARNESS_JSON(CaseRef, iteration, seed, first_seed, earlier_cases, first_case)
}  // namespace gpuharness::protocol

namespace gpuharness::settings {
// ctest_test is stored beside the origin, because format 1 allows only counts as further members.
GPUHARNESS_JSON(Origin, job, whole_suite, host, rank, ranks, shard, shards)
}  // namespace gpuharness::settings

namespace gpuharness::analysis {

GPUHARNESS_JSON(CaptureState, complete, dropped, reason, totals_exact, notes)
GPUHARNESS_JSON(MeasuredLaunch, kernel, launch, grid, block, values)
GPUHARNESS_JSON(ApiRow, name, count, total_ns, max_ns)
GPUHARNESS_SPARSE_JSON(Finding, rule, message, kernel, launch, bytes, file, line, confirmed,
                       element, block, thread, code_offset, details)
GPUHARNESS_SPARSE_JSON(Fault, error, kernel, candidates, launch, stream, file, line, detail, thread,
                       block, address, nearest_allocation, host_call, host_stack, gpu_idle, replay,
                       device_callers, process)

inline void to_json(results::Json& json, const LaunchNote& value) {
  NLOHMANN_JSON_EXPAND(
      NLOHMANN_JSON_PASTE(GPUHARNESS_WRITE, number, kernel, grid, block, stream, refused))
  NLOHMANN_JSON_EXPAND(
      NLOHMANN_JSON_PASTE(GPUHARNESS_WRITE_IF_SET, cluster, file, line, called_from))
}

inline void from_json(const results::Json& json, LaunchNote& value) {
  NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(GPUHARNESS_READ, number, kernel, grid, block, stream,
                                           refused, cluster, file, line, called_from));
}

inline void to_json(results::Json& json, const Totals& totals) {
  for (const auto& metric : total_metrics()) json[metric.name] = totals.*metric.member;
}

inline void from_json(const results::Json& json, Totals& totals) {
  for (const auto& metric : total_metrics()) {
    results::read_json_member(json, metric.name, totals.*metric.member);
  }
}

inline void to_json(results::Json& json, const KernelRow& row) {
  json["name"] = row.id.name;
  for (const auto& metric : kernel_metrics()) {
    if (const auto value = row.get(metric.name)) json[metric.name] = *value;
  }
}

inline void from_json(const results::Json& json, KernelRow& row) {
  results::read_json_member(json, "name", row.id.name);
  if (!json.contains(kernel_metric::count)) throw std::runtime_error("a kernel has no count");
  for (const auto& metric : kernel_metrics()) {
    std::optional<std::uint64_t> value;
    results::read_json_member(json, metric.name, value);
    if (value) row.set(metric.name, *value);
  }
}

}  // namespace gpuharness::analysis

namespace gpuharness::results {

GPUHARNESS_JSON(FailureNote, message, file, line, launches_before, fatal)
GPUHARNESS_JSON(BenchmarkPass, pass, iterations, loop_ns, cold_l2, repeats_gpu_ns)
GPUHARNESS_JSON(CtestVerdict, failed, reason)
GPUHARNESS_JSON(Excerpt, file, first_line, lines)
// The library would write a build of which nothing is known as null.
inline void to_json(Json& json, const Build& value) {
  json = Json::object();
  NLOHMANN_JSON_EXPAND(
      NLOHMANN_JSON_PASTE(GPUHARNESS_WRITE_IF_SET, id, program, tree, source, commit))
}

inline void from_json(const Json& json, Build& value) {
  NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(GPUHARNESS_READ, id, program, tree, source, commit));
}

GPUHARNESS_JSON(RunInfo, id, invocation, settings, timing_pass, origin, driver, build)
// The functions below handle the other members of a result, which do not map one to one.
GPUHARNESS_JSON(Result, capture, totals, failures, findings, sources, file, line, run, origin,
                started_unix_ms, duration_ns, gpus, kernels, api, last_launches, invocation,
                folder_stamp, saved_files, host_threads, libraries, counters, driver, build)

namespace {

std::string rerun_command(const Result& result) {
  if (!result.has_command()) return {};
  return frameworks::shell_command(invocation_to_store(
      result.is_setup ? result.invocation : frameworks::alone(result.invocation, result.ref)));
}

}  // namespace

Json result_to_json(const Result& result) {
  Json json = roomy_object();
  json["format"] = result_format;
  json["name"] = result.ref.name;
  json["status"] = name_of(result.status);
  json["trace"] = result.trace.empty() ? Json() : Json(result.trace);
  json["rerun"] = rerun_command(result);
  if (result.fault) {
    // The schema promises these two members even when they are not known.
    json["fault"]["error"] = "";
    json["fault"]["kernel"] = nullptr;
    to_json(json["fault"], *result.fault);
  }
  if (result.benchmark) json["benchmark"] = *result.benchmark;
  if (result.ctest_verdict) json["ctest_verdict"] = *result.ctest_verdict;
  to_json(json, result);
  json["ctest_test"] = result.origin.ctest_test;
  json["attempt"] = result.ref;
  write_json_member_if_set(json, "batch_size", result.batch_size);
  return json;
}

Result result_from_json(const Json& json) {
  Result result;
  from_json(json, result);
  read_json_member(json, "ctest_test", result.origin.ctest_test);
  read_json_member(json, "ctest_verdict", result.ctest_verdict);
  read_json_member(json, "attempt", result.ref);
  read_json_member(json, "batch_size", result.batch_size);
  json.at("name").get_to(result.ref.name);
  result.status = status_named(json.at("status").get<std::string>());
  if (!json.at("trace").is_null()) json.at("trace").get_to(result.trace);
  if (result.trace.find('/') != std::string::npos) {
    throw std::runtime_error("its trace is not in its own folder");
  }
  if (json.contains("fault")) json.at("fault").get_to(result.fault.emplace());
  if (result.fault && !json.contains("saved_files")) {
    result.saved_files = files_proven_by(*result.fault);
  }
  if (json.contains("benchmark")) json.at("benchmark").get_to(result.benchmark.emplace());
  return result;
}

Json run_info_to_json(const RunInfo& run) {
  Json json;
  json["format"] = result_format;
  to_json(json, run);
  json["ctest_test"] = run.origin.ctest_test;
  return json;
}

RunInfo run_info_from_json(const Json& json) {
  RunInfo run;
  from_json(json, run);
  read_json_member(json, "ctest_test", run.origin.ctest_test);
  return run;
}

}  // namespace gpuharness::results
