#include "tool/analysis/identity.hpp"

namespace gpuharness::analysis {

std::string CaseId::label() const {
  os::Strings words;
  if (!variant.folder.empty()) words.push_back(variant.folder + "/" + program);
  for (const auto& argument : variant.arguments) words.push_back(os::shell_quote(argument));
  const std::string command = os::join(words, " ");
  return command.empty() || gpu.empty() ? command + gpu : command + ", " + gpu;
}

std::string CaseId::title() const {
  const std::string text = label();
  return text.empty() ? name : name + " (" + text + ")";
}

}  // namespace gpuharness::analysis
