// Which arguments are taken for secrets, and that no stored text holds one.

#include "common/protocol/secrets.hpp"

#include <gtest/gtest.h>

#include "made_up_results.hpp"
#include "tool/results/baseline.hpp"

namespace gpuharness::test {
namespace {

TEST(Secrets, AreWithheldInEachForm) {
  // The arguments of each line are separated by "|", and "*" stands for the mark.
  const std::vector<std::pair<std::string, std::string>> forms{
      {"--token=a b;c|--size=3", "--token=*|--size=3"},
      {"--password|hunter2|input", "--password|*|input"},
      {"-apiKey|-x1y2", "-apiKey|*"},
      {"API_KEY=k|PGPASSWORD=1234", "API_KEY=*|PGPASSWORD=*"},
      {"-DHF_TOKEN=k|--env=AWS_SECRET_ACCESS_KEY=k/+=",
       "-DHF_TOKEN=*|--env=AWS_SECRET_ACCESS_KEY=*"},
      {"--key=0123456789abcdef0123", "--key=*"},
      {"--db=pg://me:p@ss@host/x", "--db=pg://*@host/x"},
      {"https://0123456789abcdef0123@host", "https://*@host"},
      {"https://host/x?a=1&access_token=k&b=2", "https://host/x?a=1&access_token=*"},
      {"https://short@host/x|pg://me:a/b@host", "https://*@host/x|pg://*@host"},
      {"--url=x?password=a&S3CR|next", "--url=x?password=*|next"},
      {"-c|password = S3CR", "-c|password = *"},
      {"-H|Authorization: Bearer k", "-H|Authorization: *"},
      {R"({"user":"me","password":"a b"})", R"({"user":"me","password":"*)"},
      {R"({"token": ["a\"b"], "n": 1})", R"({"token": *)"},
      {"-c|login(token='k'); run()", "-c|login(token='*"},
      {"--more=--secret k --fast", "--more=--secret *"},
  };
  for (auto [given, expected] : forms) {
    for (auto at = expected.find('*'); at != std::string::npos; at = expected.find('*')) {
      expected.replace(at, 1, protocol::withheld_mark);
    }
    const os::Strings cleaned = protocol::without_secrets(os::split(given, "|"));
    EXPECT_EQ(os::join(cleaned, "|"), expected);
    EXPECT_EQ(protocol::without_secrets(cleaned), cleaned);
    EXPECT_THROW(protocol::require_no_withheld(cleaned), std::runtime_error);
  }
}

TEST(Secrets, OrdinaryArgumentsStay) {
  for (const char* given :
       {"--max-tokens=128|--tokenizer|gpt2", "--eos_token=</s>|--token|42", "--key=int|--pass|2",
        "--password-file=/run/p", "--no-password|input", "--use-auth-token=true",
        "--token|--verbose", "token|input", "ssh://git@host/x|https://host/a@b:c",
        "--gtest_filter=Lex.Token:Db.Password/token=a", "-c|token = next(x); f(token==y)",
        "--key=/a/long/path/to/file/number/1", "=|-|--|:", "s3://bucket:9000/model@v2",
        R"({"use_token": true, "n": 1})"}) {
    const os::Strings arguments = os::split(given, "|");
    EXPECT_EQ(protocol::without_secrets(arguments), arguments);
    EXPECT_NO_THROW(protocol::require_no_withheld(arguments));
  }
  EXPECT_EQ(protocol::program_case_name("/bin/train", {"a", "--n=1"}), "train a --n=1");
}

TEST(Secrets, ReachNoStoredText) {
  results::Result result = passing_result();
  result.invocation.arguments = {"--token=hunter2"};
  EXPECT_EQ(to_json(result).find("hunter2"), std::string::npos);
  EXPECT_EQ(to_json(results::RunInfo{.invocation = result.invocation}).find("hunter2"),
            std::string::npos);
  EXPECT_EQ(protocol::without_secrets_of(result.invocation.arguments, "got hunter2, hunter2."),
            "got <withheld>, <withheld>.");
}

TEST(Secrets, ANameThatTheReleaseStoredStillMatches) {
  const os::ScratchDir scratch;
  os::write_file(scratch.path() / "b", R"({"format": 1, "baseline": {"tests": {
      "tests --token=old x": {}, "tests --token=older x": {}}}})");
  const auto baseline = test::cases_in_baseline(scratch.path() / "b");
  const std::string name = protocol::program_case_name("/build/tests", {"--token=new", "x"});
  ASSERT_EQ(baseline.size(), 1U);
  EXPECT_EQ(baseline.begin()->first.name, name);
  EXPECT_EQ(passing_result("tests --token=old x").case_id().name, name);
}

}  // namespace
}  // namespace gpuharness::test
