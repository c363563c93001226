// A GoogleTest program whose cases come from its environment, so that a test can make up a whole
// project without compiling. SCRIPTED_CASES holds words of the form SUITE.CASE=BEHAVIOUR. The case
// SetUp stands for the set-up of its suite. Each body that runs adds its name to the file
// SCRIPTED_LOG.
#include <gtest/gtest.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <map>
#include <sstream>
#include <string>

namespace {

std::map<std::string, std::string> behaviours;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

int times_logged(const std::string& name) {
  std::ifstream log(variable("SCRIPTED_LOG"));
  int count = 0;
  for (std::string line; std::getline(log, line);) count += line == name ? 1 : 0;
  return count;
}

/// A behaviour is a verb, which a colon and a number may follow.
void behave(const std::string& name) {
  const std::string behaviour = behaviours[name];
  const std::size_t colon = behaviour.find(':');
  const std::string verb = behaviour.substr(0, colon);
  const int number = colon == std::string::npos ? 0 : std::stoi(behaviour.substr(colon + 1));
  if (verb == "fail") FAIL() << "on purpose";
  if (verb == "skip") GTEST_SKIP();
  if (verb == "say") std::cout << "the magic word\n";
  if (verb == "exit") std::exit(number);
  if (verb == "vanish") _exit(number);
  if (verb == "signal") std::raise(number);
  if (verb == "sleep") usleep(static_cast<useconds_t>(number) * 1000);
  if (verb == "flaky" && times_logged(name) == 1) FAIL() << "only the first time";
  if (verb == "needs_colour" && variable("COLOUR") != "blue") FAIL() << "COLOUR is not blue";
}

class Scripted : public testing::Test {
 public:
  static void SetUpTestSuite() {
    behave(std::string(testing::UnitTest::GetInstance()->current_test_suite()->name()) + ".SetUp");
  }

 private:
  void TestBody() override {
    const testing::TestInfo& info = *testing::UnitTest::GetInstance()->current_test_info();
    const std::string name = std::string(info.test_suite_name()) + "." + info.name();
    std::ofstream(variable("SCRIPTED_LOG"), std::ios::app) << name + "\n";
    behave(name);
  }
};

}  // namespace

int main(int argc, char** argv) {
  const rlimit no_core_files{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_files);
  std::istringstream words(variable("SCRIPTED_CASES"));
  for (std::string word; words >> word;) {
    const std::string name = word.substr(0, word.find('='));
    behaviours[name] = word.substr(name.size() + 1);
    const std::string suite = name.substr(0, name.find('.'));
    const std::string test = name.substr(suite.size() + 1);
    if (test == "SetUp") continue;
    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): GoogleTest owns the factory.
    testing::RegisterTest(suite.c_str(), test.c_str(), nullptr, nullptr, __FILE__, __LINE__,
                          [] { return new Scripted; });
  }
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
