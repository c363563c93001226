#include "tool/ctest/cmake_code.hpp"

#include <stdexcept>

namespace gpuharness::ctest {
namespace {

/// Returns each argument in quotes, after a space.
std::string quoted_arguments(const os::Strings& arguments) {
  std::string code;
  for (const auto& argument : arguments) {
    code += " \"";
    for (const char character : argument) {
      if (character == '\r') {
        code += "\\r";  // execute_process would remove a carriage return before a line feed.
        continue;
      }
      if (character == '"' || character == '\\' || character == '$') code += '\\';
      code += character;
    }
    code += '"';
  }
  return code;
}

/// Reads recorded calls from left to right.
class CallReader {
 public:
  explicit CallReader(std::string_view code) : rest_(code) {}

  bool at_end() const { return rest_.empty(); }

  Call read_call() {
    Call call;
    while (!skip("(")) call.command += take_character();
    while (skip(" \"")) call.arguments.push_back(read_to_closing_quote());
    if (!skip(")\n")) throw std::runtime_error("a recorded call has an argument without quotes");
    return call;
  }

 private:
  std::string read_to_closing_quote() {
    std::string text;
    while (!skip("\"")) {
      skip("\\");
      text += take_character();
    }
    return text;
  }

  /// Moves past `expected` and returns true, if that is what comes next.
  bool skip(std::string_view expected) {
    if (!rest_.starts_with(expected)) return false;
    rest_.remove_prefix(expected.size());
    return true;
  }

  char take_character() {
    if (at_end()) throw std::runtime_error("a recorded call is cut short");
    const char character = rest_.front();
    rest_.remove_prefix(1);
    return character;
  }

  std::string_view rest_;
};

}  // namespace

std::string code_of(const Call& call) {
  return call.command + "(" + quoted_arguments(call.arguments) + ")\n";
}

std::string code_with_variable(const Call& call, std::string_view variable) {
  const std::string reference = "\"${" + std::string(variable) + "}\"";
  return call.command + "(" + reference + quoted_arguments(call.arguments) + ")\n";
}

std::string cmake_list(const os::Strings& items) {
  os::Strings escaped;
  for (const auto& item : items) {
    std::string& text = escaped.emplace_back();
    for (const char character : item) {
      if (character == ';') text += '\\';
      text += character;
    }
  }
  return os::join(escaped, ";");
}

std::vector<Call> parse_calls(std::string_view code) {
  std::vector<Call> calls;
  for (CallReader reader(code); !reader.at_end();) calls.push_back(reader.read_call());
  return calls;
}

}  // namespace gpuharness::ctest
