#include "tool/ctest/batch_script.hpp"

#include <stdexcept>

#include "tool/ctest/cmake_code.hpp"

namespace gpuharness::ctest {
namespace {

bool sets_properties_of(const Call& call, const DiscoveredTest& test) {
  return call.command == "set_tests_properties" && call.arguments.size() >= 2 &&
         call.arguments[0] == test.name && call.arguments[1] == "PROPERTIES";
}

/// Discovery adds one test at a time, and sets its properties before it adds the next.
std::vector<DiscoveredTest> discovered_tests(const std::vector<Call>& calls) {
  std::vector<DiscoveredTest> tests;
  for (const Call& call : calls) {
    const os::Strings& words = call.arguments;
    if (call.command == "add_test" && !words.empty()) {
      tests.push_back({.name = words[0], .command = {words.begin() + 1, words.end()}});
    } else if (!tests.empty() && call.command == "_gpuharness_not_selected") {
      tests.back().is_selected = false;
    } else if (!tests.empty() && sets_properties_of(call, tests.back())) {
      os::Strings& properties = tests.back().properties;
      properties.insert(properties.end(), words.begin() + 2, words.end());
    } else {
      throw std::runtime_error("discovery made an unexpected call of " + call.command);
    }
  }
  return tests;
}

std::string registration_code(const DiscoveredTest& test) {
  Call add{"add_test", {test.name}};
  add.arguments.insert(add.arguments.end(), test.command.begin(), test.command.end());
  if (test.properties.empty()) return code_of(add);
  Call set{"set_tests_properties", {test.name, "PROPERTIES"}};
  set.arguments.insert(set.arguments.end(), test.properties.begin(), test.properties.end());
  return code_of(add) + code_of(set);
}

std::string registration_code(const Batch& batch) {
  // The first call puts the batch's name into the CMake variable that the others are given.
  const BatchName& name = batch.name;
  std::string code = code_of(Call{
      "_gpuharness_name_batch",
      {name.usual, name.if_usual_is_selected, name.if_usual_is_not_selected},
  });
  const auto call_on_batch = [&](const char* command, const os::Strings& arguments) {
    code += code_with_variable({command, arguments}, "batch");
  };
  call_on_batch("add_test", batch.command);
  call_on_batch("_gpuharness_declare_batch",
                {std::to_string(batch.rules.timeout_multiple), cmake_list(batch.rules.refused),
                 cmake_list(batch.rules.dropped)});
  call_on_batch("_gpuharness_set_batch_properties", batch.properties);
  for (const auto& test : batch.tests) call_on_batch("_gpuharness_add_to_batch", {test});
  return code;
}

}  // namespace

std::string batch_script(std::string_view recorded_calls, const BatchOptions& options) {
  std::string code;
  for (const Entry& entry : form_batches(discovered_tests(parse_calls(recorded_calls)), options)) {
    code += std::visit([](const auto& each) { return registration_code(each); }, entry);
  }
  return code;
}

}  // namespace gpuharness::ctest
