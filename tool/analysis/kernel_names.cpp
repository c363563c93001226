#include "tool/analysis/kernel_names.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cstdio>

#include "tool/analysis/name_contrast.hpp"

namespace gpuharness::analysis {
namespace {

constexpr std::size_t longest_label_before_id = 140;
constexpr std::size_t longest_plain_name = 48;
constexpr std::size_t longest_signature = 100;

bool is_decimal_digit(char c) { return c >= '0' && c <= '9'; }

bool is_identifier_character(char c) {
  return c == '_' || std::isalnum(static_cast<unsigned char>(c)) != 0;
}

/// Removes a decimal number from the start of `text`. It gives 0 if there is none.
std::size_t take_length(std::string_view& text) {
  std::size_t length = 0;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), length).ptr;
  text.remove_prefix(end - text.data());
  return length;
}

/// Whether a namespace is named after a library's version, the GPU architectures or a file's path.
bool depends_on_build(std::string_view name) {
  for (const std::string_view prefix : {"CUB_", "THRUST_", "_V_", "__"}) {
    if (name.size() > prefix.size() && name.starts_with(prefix)) {
      return is_decimal_digit(name[prefix.size()]);
    }
  }
  return name.starts_with("_INTERNAL_") || name.starts_with("_GLOBAL__N_");
}

/// Gives the name without such namespaces, anonymous ones, and the spaces in "> >" and "int *". It
/// demangles too, because a stored name may be a symbol that an earlier release could not demangle.
std::string name_in_any_build(const std::string& name) {
  constexpr std::string_view anonymous = "(anonymous namespace)::";
  const std::string demangled = os::demangle(name);
  std::string result;
  for (std::string_view rest = demangled; !rest.empty();) {
    const std::string_view word(
        rest.begin(), std::find_if_not(rest.begin(), rest.end(), is_identifier_character));
    std::size_t length = std::max<std::size_t>(word.size(), 1);
    if (rest.starts_with(anonymous)) {
      length = anonymous.size();
    } else if (rest.substr(word.size()).starts_with("::") && depends_on_build(word)) {
      length += 2;
    } else if (!rest.starts_with(" >") && !rest.starts_with(" *")) {
      result += rest.substr(0, length);
    }
    rest.remove_prefix(length);
  }
  return result;
}

/// Reads the function's own name from a symbol that could not be demangled. Such a symbol starts
/// with the namespaces and then that name, each after its length.
SplitName split_symbol(std::string_view symbol) {
  SplitName name{.head = symbol, .brackets = "<>", .arguments = {"..."}};
  const bool is_nested = symbol.starts_with("_ZN");
  std::string_view rest = symbol.substr(is_nested ? 3 : 2);
  for (std::size_t length = 0; (length = take_length(rest)) != 0 && length <= rest.size();) {
    name.head = rest.substr(0, length);
    rest.remove_prefix(length);
    if (!is_nested) break;
  }
  return name;
}

std::string finished_label(const std::string& name, const SplitName& split,
                           const std::string& contrasted) {
  const bool is_plain = split.brackets.empty();
  if (is_plain && split.head.size() <= longest_plain_name) return std::string(split.head);
  if (is_plain && contrasted.size() <= longest_label_before_id) return contrasted;
  return os::shorten(contrasted, longest_label_before_id) + " #" + kernel_id(name);
}

}  // namespace

std::string kernel_id(const std::string& demangled) {
  const std::uint64_t hash = os::stable_hash(name_in_any_build(demangled));
  const auto folded = static_cast<unsigned>((hash ^ (hash >> 24) ^ (hash >> 48)) & 0xff'ffff);
  std::array<char, 7> digits{};
  std::snprintf(digits.data(), digits.size(), "%06x", folded);
  return digits.data();
}

std::string template_name(const std::string& demangled) {
  const std::string name = name_in_any_build(demangled);
  return std::string((name.starts_with("_Z") ? split_symbol(name) : split_function(name)).head);
}

KernelLabels::KernelLabels(os::Strings demangled_names) {
  for (std::string& name : demangled_names) labels_.try_emplace(std::move(name));
  // One kernel has several names if the table holds several builds of it.
  std::map<std::string, std::vector<std::string*>> labels_by_kernel;
  for (auto& [name, label] : labels_) labels_by_kernel[name_in_any_build(name)].push_back(&label);

  std::vector<SplitName> names;
  std::map<std::string_view, std::size_t> kernels_by_head;
  for (const auto& [name, labels] : labels_by_kernel) {
    names.push_back(name.starts_with("_Z") ? split_symbol(name) : split_function(name));
    ++kernels_by_head[names.back().head];
  }
  for (SplitName& name : names) {
    const bool needs_no_parameters = name.brackets == "()" && kernels_by_head[name.head] == 1;
    if (needs_no_parameters) name = {.head = name.head};
  }
  const os::Strings texts = contrast_names(names);
  std::size_t i = 0;
  for (const auto& [name, labels] : labels_by_kernel) {
    const std::string text = finished_label(name, names[i], texts[i]);
    for (std::string* label : labels) *label = text;
    ++i;
  }
}

std::string KernelLabels::of(const std::string& demangled) const {
  const auto found = labels_.find(demangled);
  return found != labels_.end() ? found->second : KernelLabels({demangled}).labels_.at(demangled);
}

std::string KernelLabels::signature_or_label(const std::string& demangled) const {
  const bool is_template = demangled.find('<') != std::string::npos;
  return is_template || demangled.size() > longest_signature ? of(demangled) : demangled;
}

}  // namespace gpuharness::analysis
