#include <gtest/gtest.h>

#include "made_up_results.hpp"

namespace gpuharness::test {
namespace {

results::Result result_read_from(const std::string& text, const char* file_name = "result.json") {
  const os::ScratchDir scratch;
  os::write_file(scratch.path() / file_name, text);
  return results::read_result(scratch.path() / file_name);
}

/// Gives the reader's message without the name of the file, or nothing if it accepts the text.
std::string why_rejected(const std::string& text) {
  try {
    result_read_from(text);
    return "";
  } catch (const std::runtime_error& error) {
    const std::string message = error.what();
    return message.substr(message.find(": ") + 2);
  }
}

results::Result result_with_every_part() {
  results::Result result = passing_result("Odd \"name\"\n\u4e16");
  result.ref.seed = 7;
  result.status = journal::Status::hung;
  result.sources = {{"a.cu", 3, {"one", "two"}}};
  result.origin = {"job", true, "host", 1, 2, 3, 4};
  result.capture = {false, 5, "reason", true, {"note"}};
  result.totals = {1, 2, 3, 4, 5, 6, 7, UINT64_MAX};
  result.failures = {{"message", "a.cu", 4, 2}};
  result.fault = {.error = "hang", .kernel = "k", .host_stack = {"f"}, .gpu_idle = true};
  result.findings = {{.rule = "leak", .message = "m", .bytes = 9, .correlation = 77}};
  result.api = {{"cudaMalloc", 1, 2, 3}};
  result.last_launches = {{1, "k", {1, 2, 3}, {4, 5, 6}, 7, true}};
  result.trace = "trace.json";
  result.invocation.environment = {{"A", "b"}};
  result.benchmark = {"capture", 10, 20, true, {1, 2}};
  return result;
}

TEST(CompactAttempt, GivesBackTheAttemptWhetherOrNotItsTextsAreShared) {
  results::Attempt attempt{"/results/tests/case/attempt", result_with_every_part()};
  attempt.result.counters = {{"k", 1, {1, 2, 3}, {4, 5, 6}, {{"share", -0.25}}}};
  attempt.result.ctest_verdict = {true, std::string(300, 'x')};
  attempt.result.findings[0].confirmed = false;
  for (int copies = 0; copies < 3; ++copies) {
    const results::CompactAttempt compact(attempt);
    EXPECT_EQ(results::to_json(compact.result()), results::to_json(attempt.result));
    EXPECT_EQ(compact.expand().folder, attempt.folder);
    EXPECT_TRUE(compact.went_wrong() && compact.is_benchmark() && compact.has_ctest_verdict());
  }
  EXPECT_EQ(results::CompactAttempt({{}, passing_result()}).expand().folder, "");
}

results::Result last_of_batch(std::size_t size) {
  os::Strings names;
  for (std::size_t i = 0; i < size; ++i) names.push_back("Suite.Case" + std::to_string(i));
  results::Result result = passing_result(names.back());
  result.ref.earlier_cases = size - 1;
  result.batch_size = size;
  result.invocation.arguments = {"--data", "--gtest_filter=" + os::join(names, ":")};
  return result;
}

TEST(ResultJson, APassInALargeBatchIsStoredWithoutTheOtherCases) {
  results::Result result = last_of_batch(101);
  EXPECT_TRUE(result.can_run_earlier_cases());
  const results::Result stored = result_read_from(results::to_json(result));
  EXPECT_EQ(stored.invocation.arguments, (os::Strings{"--data", "--gtest_filter=Suite.Case100"}));
  EXPECT_EQ(stored.case_id(), result.case_id());
  EXPECT_EQ(stored.ref.earlier_cases, 100U);
  EXPECT_FALSE(stored.can_run_earlier_cases());
  EXPECT_EQ(results::to_json(last_of_batch(9000)).size(),
            results::to_json(last_of_batch(2000)).size());

  result.is_setup = true;
  EXPECT_EQ(result_read_from(results::to_json(result)).invocation.arguments, os::Strings{"--data"});
}

TEST(ResultJson, AFailureOrASmallBatchKeepsTheOtherCases) {
  results::Result failed = last_of_batch(101);
  failed.status = journal::Status::failed;
  for (const results::Result& result : {failed, last_of_batch(100)}) {
    const results::Result stored = result_read_from(results::to_json(result));
    EXPECT_EQ(stored.invocation.arguments, result.invocation.arguments);
    EXPECT_TRUE(stored.can_run_earlier_cases());
  }
}

TEST(ResultJson, SurvivesARoundTrip) {
  const results::Result written = result_with_every_part();
  const std::string text = results::to_json(written);
  const results::Result read = result_read_from(text);
  EXPECT_EQ(results::to_json(read), text);
  EXPECT_EQ(read.ref.name, written.ref.name);
  EXPECT_EQ(read.ref.seed, 7U);
  EXPECT_TRUE(read.status == journal::Status::hung);
  EXPECT_EQ(read.totals.peak_device_bytes, UINT64_MAX);
  EXPECT_EQ(read.kernels.at(0).get("registers"), 32U);
  EXPECT_EQ(read.fault.value().host_stack, os::Strings{"f"});
  EXPECT_EQ(read.benchmark.value().repeats_gpu_ns.size(), 2U);
  EXPECT_EQ(read.last_launches.at(0).block, (journal::Dim3{4, 5, 6}));
  EXPECT_EQ(read.findings.at(0).bytes, 9U);
  EXPECT_EQ(read.findings.at(0).correlation, 0U);
}

TEST(ResultJson, KeepsItsKeysInOrder) {
  const std::string text = results::to_json(passing_result());
  EXPECT_TRUE(
      text.starts_with("{\n \"format\": 1,\n \"name\": \"Suite.Case\",\n \"status\": \"passed\",\n "
                       "\"trace\": null"));
  std::size_t position = text.find("\"name\": \"k\"");
  for (const std::string key : {"count", "timed", "total_ns", "min_ns", "median_ns", "spread_ns",
                                "max_ns", "registers", "shared_bytes", "local_bytes"}) {
    position = text.find('"' + key + '"', position);
    ASSERT_NE(position, std::string::npos) << key;
  }
}

TEST(ResultJson, WritesAnUnknownKernelAsNullAndReplacesInvalidBytes) {
  results::Result result = passing_result("a\xff");
  result.fault = {.error = "hang"};
  const std::string text = results::to_json(result);
  EXPECT_NE(text.find("\"error\": \"hang\",\n  \"kernel\": null\n }"), std::string::npos);
  EXPECT_EQ(result_read_from(text).ref.name, "a\ufffd");
}

TEST(ResultJson, ToleratesMissingAndUnknownMembers) {
  const std::string text = R"({"format":1,"name":"A","status":"passed","trace":null,"future":[1],
                               "kernels":[{"name":"k","count":2,"future":3}]})";
  const results::Result result = result_read_from(text);
  EXPECT_EQ(result.kernels.at(0).get("count"), 2U);
  EXPECT_FALSE(result.kernels.at(0).get("registers"));
  EXPECT_EQ(results::to_json(result).find("registers"), std::string::npos);
  EXPECT_FALSE(result.is_setup);
  EXPECT_TRUE(result_read_from(text, "setup.json").is_setup);
}

TEST(ResultJson, SaysWhatIsWrongWithAFile) {
  const auto nested = [](std::size_t depth) {
    return R"({"format":1,"name":"[[\"[[","status":"passed","trace":null,"x":)" +
           std::string(depth - 1, '[') + std::string(depth - 1, ']') + "}";
  };
  EXPECT_EQ(why_rejected(nested(32)), "");
  EXPECT_EQ(why_rejected(nested(33)), "it is nested more than 32 levels deep");
  EXPECT_EQ(why_rejected("[]"), "it is not a gpuharness file");
  EXPECT_EQ(why_rejected(R"({"format":2})"), "its format 2 needs a newer gpuharness");
  EXPECT_EQ(why_rejected(R"({"format":1,"name":"A","status":"odd"})"), "unknown status \"odd\"");
  EXPECT_EQ(why_rejected(R"({"format":1,"name":"A","status":"passed","trace":"../t"})"),
            "its trace is not in its own folder");
  EXPECT_EQ(why_rejected(R"({"format":1,"kernels":[{"name":"k"}]})"), "a kernel has no count");
  EXPECT_TRUE(why_rejected("{").starts_with("parse error"));
}

TEST(RunJson, SurvivesARoundTrip) {
  const results::RunInfo run{"abc", {.program = "/b/t"}, {{"GPUHARNESS_DIR", "d"}}, true, {"job"}};
  const os::ScratchDir scratch;
  os::write_file(scratch.path() / "run.json", results::to_json(run));
  const results::RunInfo read = results::read_run_info(scratch.path() / "run.json");
  EXPECT_TRUE(read.id == "abc" && read.timing_pass && read.origin.job == "job");
  EXPECT_EQ(read.invocation.program, "/b/t");
  EXPECT_EQ(read.settings, run.settings);
}

}  // namespace
}  // namespace gpuharness::test
