#include "tool/ctest/test_list.hpp"

#include <gtest/gtest.h>

namespace gpuharness::ctest {
namespace {

std::string timeout_in_list(const std::string& properties, const CommandLine& line = {}) {
  const std::string json =
      R"({"tests":[{"name":"a","command":["/t"],"properties":[)" + properties + "]}]}";
  return parse_test_list(json, line, "1500").at(0).timeout;
}

TEST(TestList, ATimeoutIsLeftToCtestWhereAHangWouldChangeTheVerdict) {
  const std::string timeout = R"({"name":"TIMEOUT","value":2.5})";
  EXPECT_EQ(timeout_in_list(""), "1500");
  EXPECT_EQ(timeout_in_list(timeout), "2.5");
  EXPECT_EQ(timeout_in_list(timeout + R"(,{"name":"SKIP_RETURN_CODE","value":4})"), "2.5");
  EXPECT_EQ(timeout_in_list(timeout + R"(,{"name":"SKIP_RETURN_CODE","value":1})"), "");
  EXPECT_EQ(timeout_in_list(R"({"name":"WILL_FAIL","value":true},)" + timeout), "");
  EXPECT_EQ(timeout_in_list(timeout, {.repeats_after_timeout = true}), "");
  EXPECT_EQ(timeout_in_list("", {.unknown_option = "--new"}), "");
}

TEST(TestList, ATestIsFoundByItsWholeCommandAndBehindAnInterpreter) {
  const std::string list = test_list_text(
      {{"one\nline", {"/t", "a"}}, {"script", {"/s.sh"}}, {"twin", {"/u"}}, {"twin too", {"/u"}}});
  EXPECT_EQ(find_listed_test(list, {"/t", "a"}).value().name, "one\nline");
  EXPECT_EQ(find_listed_test(list, {"/bin/sh", "-e", "/s.sh"}).value().name, "script");
  EXPECT_FALSE(find_listed_test(list, {"/t"}));
  EXPECT_FALSE(find_listed_test(list, {"/u"}));
}

}  // namespace
}  // namespace gpuharness::ctest
