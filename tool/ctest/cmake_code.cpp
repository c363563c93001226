#include "tool/ctest/cmake_code.hpp"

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

os::Strings items_of_cmake_list(std::string_view list) {
  os::Strings items(1);
  int open_brackets = 0;
  for (std::size_t at = 0; at < list.size(); ++at) {
    if (list[at] == '[') ++open_brackets;
    if (list[at] == ']') --open_brackets;
    if (list.substr(at).starts_with("\\;")) {
      items.back() += list[++at];
    } else if (list[at] == ';' && open_brackets == 0) {
      items.emplace_back();
    } else {
      items.back() += list[at];
    }
  }
  std::erase(items, "");
  return items;
}

std::string code_of(const CmakeVariables& variables) {
  std::string code;
  for (const auto& [name, value] : variables) {
    // `set` would take a value such as PARENT_SCOPE for a keyword, but only it can set ENV{NAME}.
    if (name.starts_with("ENV{")) {
      code += code_of(Call{"set", {name, value}});
    } else {
      code += code_of(Call{"string", {"CONCAT", name, value}});
    }
  }
  return code;
}

}  // namespace gpuharness::ctest
