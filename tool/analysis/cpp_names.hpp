#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

/// Takes demangled C++ names apart. Any text is accepted, and the views point into that text.
namespace gpuharness::analysis {

/// A name that is split at its first list of arguments. "hub<int, char>::Policy" has the head
/// "hub", the arguments "int" and "char", and the tail "::Policy".
struct SplitName {
  std::string_view head;
  std::string_view brackets;  ///< "<>", "()", or nothing if there is no list.
  std::vector<std::string_view> arguments;
  std::string_view tail;
};

SplitName split_type(std::string_view type);

/// Leaves out the return type. The arguments are those of the template, or else the parameters.
SplitName split_function(std::string_view function);

/// Gives "::inner<...>::f(...)" for "::inner<int>::f(char)".
std::string without_arguments(std::string_view text);

/// Gives each name with only as many of its namespaces as tell it from the other names.
std::map<std::string_view, std::string_view> without_needless_namespaces(
    const std::set<std::string_view>& names);

}  // namespace gpuharness::analysis
