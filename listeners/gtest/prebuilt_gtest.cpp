// The adapter for a prebuilt GoogleTest. It takes the place of the first event's function in the
// vtable of GoogleTest's repeater, and registers the listener from there.
#include <unistd.h>

#include <cstdlib>

#include "common/protocol/invocation.hpp"
#include "harness/intercept/elf_symbols.hpp"
#include "listeners/gtest/gtest_view.hpp"
#include "listeners/prebuilt/framework.hpp"
#include "listeners/prebuilt/loaded_object.hpp"
#include "listeners/session/startup.hpp"

namespace gpuharness::listeners::prebuilt {
namespace gtest {

template <auto Pointer>
struct Member {
  static constexpr auto pointer = Pointer;
};
using CaseRuns = Member<&testing::TestInfo::runs>;
using SuiteRuns = Member<&testing::TestSuite::runs>;
using SuiteElapsed = Member<&testing::TestSuite::elapsed>;
using Parts = Member<&testing::TestResult::parts>;
using Properties = Member<&testing::TestResult::properties>;
using Started = Member<&testing::TestResult::started>;
using Elapsed = Member<&testing::TestResult::elapsed>;

template <class Tag, class Class>
auto& member(const Class& object) {
  return const_cast<Class&>(object).*Tag::pointer;
}

struct Program {
  LoadedObject object{"_ZN7testing8UnitTest11GetInstanceEv", "7testing"};
  void** vtable = object.vtable_of("N7testing8internal17TestEventRepeaterE");
  void (*on_program_start)(testing::TestEventRepeater*, const testing::UnitTest&) = nullptr;

  /// Where the variables of the flags cannot be found, these hold what the user has typed.
  int typed_repeat = 1;
  bool typed_stop_at_failure = false;

  /// Gives null in a stripped program, and in one whose flags are Abseil's.
  template <class Value>
  Value* flag(const std::string& name) const {
    const std::string variable = "FLAGS_gtest_" + name;
    const bool has_own_flags = object.find("_ZN7testing18FLAGS_gtest_filterB5cxx11E") != nullptr;
    const std::string symbol = "_ZN7testing" + std::to_string(variable.size()) + variable + "E";
    return has_own_flags ? static_cast<Value*>(object.find(symbol)) : nullptr;
  }
};

Program& program() {
  static auto* const found = new Program;
  return *found;
}

constexpr std::array stopping_flags{"fail_fast", "break_on_failure", "throw_on_failure"};

int repeat_flag() {
  const int* flag = program().flag<int>("repeat");
  return flag != nullptr ? *flag : program().typed_repeat;
}

void set_repeat_flag(int count) {
  if (int* flag = program().flag<int>("repeat")) *flag = count;
}

/// More iterations than were typed show that main() has set the flag. A resumed process would then
/// begin them all again, so there must be none.
bool stops_at_failure(int iteration) {
  const auto is_set = [](const char* name) {
    const bool* flag = program().flag<bool>(name);
    return flag != nullptr && *flag;
  };
  return std::ranges::any_of(stopping_flags, is_set) || program().typed_stop_at_failure ||
         (repeat_flag() >= 0 && iteration >= repeat_flag());
}

void add_failure(const testing::TestInfo& test, const char* message) {
  const testing::TestPartResult part(testing::TestPartResult::failure, test.file(), test.line(),
                                     (std::string("Failed\n") + message).c_str());
  member<Parts>(*test.result()).push_back(part);
  testing::UnitTest::GetInstance()->listeners().OnTestPartResult(part);
}

#include <gpuharness/detail/gtest_listener.hpp>

void on_program_start(testing::TestEventRepeater* repeater, const testing::UnitTest& unit_test) {
  static bool is_first = true;
  if (std::exchange(is_first, false)) {
    if (unit_test.recognise(repeater)) {
      repeater->Append(new GtestBootstrap);
    } else if (Session* session = current_session()) {
      session->say_what_is_missed(
          "all cases are recorded as one stretch of set-up, because this GoogleTest is not one of "
          "1.12 to 1.18 built with libstdc++; attach the program in CMake");
    }
  }
  program().on_program_start(repeater, unit_test);
}

/// Gives the last argument that is this flag, or null.
char** find_flag(char** argv, const std::string& name) {
  char** found = nullptr;
  for (; *argv != nullptr; ++argv) {
    if (protocol::flag_name(*argv) == "gtest_" + name) found = argv;
  }
  return found;
}

std::string typed_value(char** argv, const std::string& name, const char* otherwise) {
  if (char** word = find_flag(argv, name)) {
    const char* equals = std::strchr(*word, '=');
    return equals != nullptr ? equals + 1 : "1";
  }
  std::string variable = "GTEST_" + name;
  std::ranges::transform(variable, variable.begin(), [](char c) { return std::toupper(c); });
  return os::env(variable).value_or(otherwise);
}

/// GoogleTest has yet to read its flags, so a resumed process can still change the typed count.
void read_typed_flags(char** argv) {
  program().typed_stop_at_failure = std::ranges::any_of(stopping_flags, [&](const char* name) {
    return typed_value(argv, name, "0").find_first_of("0fF") != 0;
  });
  const auto typed = static_cast<int>(os::to_double(typed_value(argv, "repeat", "1")).value_or(1));
  Session* session = current_session();
  const int left = session != nullptr ? session->picker().iterations_left(typed) : typed;
  program().typed_repeat = left;
  if (left == typed) return;
  static const auto* const argument = new std::string("--gtest_repeat=" + std::to_string(left));
  if (char** word = find_flag(argv, "repeat")) {
    *word = const_cast<char*>(argument->c_str());
  } else {
    setenv("GTEST_REPEAT", std::to_string(left).c_str(), 1);
  }
}

void listen(char** argv) {
  constexpr int after_destructors = 2;
  if (program().flag<int>("repeat") == nullptr) read_typed_flags(argv);
  void** slot = program().vtable + after_destructors;
  program().on_program_start = reinterpret_cast<decltype(&on_program_start)>(*slot);
  if (!intercept::overwrite_pointer(slot, reinterpret_cast<void*>(&on_program_start)))
    throw std::runtime_error("GoogleTest's events cannot be intercepted");
}

}  // namespace gtest

Framework find_gtest() {
  if (gtest::program().vtable == nullptr) return {};
  return {protocol::framework::gtest, gtest::listen};
}

}  // namespace gpuharness::listeners::prebuilt
