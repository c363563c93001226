#include "common/settings/helper_kernels.hpp"

#include <algorithm>
#include <vector>

#include "common/settings/wildcards.hpp"

namespace gpuharness::settings {
namespace {

/// Calls `visit` with the position of each character that is outside all brackets, and of each
/// bracket that opens an outermost pair.
void outside_brackets(std::string_view text, const auto& visit) {
  int depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (depth == 0) visit(i);
    if (text[i] == '<' || text[i] == '(') ++depth;
    if ((text[i] == '>' || text[i] == ')') && depth > 0) --depth;
  }
}

/// For "void util::fill<int>(int*)" the forms begin at "void", "util" or "fill", and end before
/// "<", before "(" or at the end.
std::vector<std::string_view> forms_of_kernel_name(std::string_view name) {
  std::vector<std::size_t> starts{0};
  std::vector<std::size_t> ends;
  outside_brackets(name, [&](std::size_t i) {
    if (name[i] == '<' || name[i] == '(') ends.push_back(i);
    if (name[i] != ' ' && !(name[i] == ':' && i > 0 && name[i - 1] == ':')) return;
    starts.push_back(i + 1);
    ends.clear();  // The brackets so far were those of an enclosing scope.
  });
  ends.push_back(name.size());
  std::vector<std::string_view> forms;
  for (const std::size_t start : starts) {
    for (const std::size_t end : ends) forms.push_back(name.substr(start, end - start));
  }
  return forms;
}

std::string without_spaces(std::string_view text) { return os::join(os::split(text, " "), ""); }

}  // namespace

os::Strings split_kernel_patterns(std::string_view list) {
  std::string lines(list);
  outside_brackets(list, [&](std::size_t i) {
    if (list[i] == ',' || list[i] == ';') lines[i] = '\n';
  });
  os::Strings patterns;
  for (const auto& line : os::split(lines, "\n")) {
    if (std::string pattern = os::trim(line); !pattern.empty()) patterns.push_back(pattern);
  }
  return patterns;
}

bool matches_kernel_pattern(const os::Strings& patterns, const std::string& demangled) {
  if (patterns.empty()) return false;
  const auto forms = forms_of_kernel_name(demangled);
  return std::any_of(forms.begin(), forms.end(), [&](std::string_view form) {
    const std::string name = without_spaces(form);
    return std::any_of(patterns.begin(), patterns.end(), [&](const std::string& pattern) {
      return matches_wildcards(without_spaces(pattern), name);
    });
  });
}

}  // namespace gpuharness::settings
