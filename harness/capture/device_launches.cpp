#include "harness/capture/device_launches.hpp"

#include <elf.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>

namespace gpuharness::capture {
namespace {

std::string_view slice(std::string_view bytes, std::uint64_t offset, std::uint64_t size) {
  return bytes.substr(std::min<std::uint64_t>(offset, bytes.size()), size);
}

/// Gives zeros for an entry that lies outside `table`.
template <class Entry>
Entry entry_at(std::string_view table, std::uint64_t index) {
  Entry entry{};
  slice(table, index * sizeof entry, sizeof entry)
      .copy(reinterpret_cast<char*>(&entry), sizeof entry);
  return entry;
}

std::string_view string_at(std::string_view strings, std::uint64_t offset) {
  const std::string_view rest = slice(strings, offset, strings.size());
  return rest.substr(0, rest.find('\0'));
}

/// The three sections of a cubin that say which function calls which.
struct CallGraphSections {
  std::string_view calls;
  std::string_view symbols;
  std::string_view names;

  explicit CallGraphSections(std::string_view cubin) {
    if (!cubin.starts_with(ELFMAG)) return;
    const auto file = entry_at<Elf64_Ehdr>(cubin, 0);
    const auto headers = slice(cubin, file.e_shoff, file.e_shnum * sizeof(Elf64_Shdr));
    const auto content = [&](std::uint64_t index) {
      const auto header = entry_at<Elf64_Shdr>(headers, index);
      return slice(cubin, header.sh_offset, header.sh_size);
    };
    const std::string_view section_names = content(file.e_shstrndx);
    for (std::uint64_t index = 0; index < file.e_shnum; ++index) {
      const auto header = entry_at<Elf64_Shdr>(headers, index);
      if (string_at(section_names, header.sh_name) != ".nv.callgraph") continue;
      calls = content(index);
      symbols = content(header.sh_link);
      names = content(entry_at<Elf64_Shdr>(headers, header.sh_link).sh_link);
      return;
    }
  }

  Elf64_Sym symbol(std::uint32_t index) const { return entry_at<Elf64_Sym>(symbols, index); }
  std::string_view name(std::uint32_t index) const {
    return string_at(names, symbol(index).st_name);
  }
};

/// One entry of .nv.callgraph, as two symbol indices. An entry whose `function` is 0 begins a list,
/// and its `other` says which.
struct CallGraphEntry {
  std::uint32_t function;
  std::int32_t other;
};
constexpr std::int32_t list_of_direct_calls = -1;
constexpr std::int32_t list_of_functions_with_address_taken = -2;
constexpr std::int32_t list_of_indirect_callers = -3;

/// A call through a pointer is taken to be a call of this, which calls every possible target.
constexpr std::uint32_t any_function_pointer = 0;

bool is_device_launch(std::string_view function) {
  return function == "cudaGraphLaunch" || function.starts_with("__cudaCDP2Launch") ||
         function.starts_with("__cudaCDP2Mem") || function.starts_with("cudaLaunchDevice");
}

bool is_kernel_symbol(const Elf64_Sym& symbol) {
  constexpr unsigned entry_point_flag = 0x10;
  return (symbol.st_other & entry_point_flag) != 0;
}

std::multimap<std::uint32_t, std::uint32_t> callers_by_callee(const CallGraphSections& sections) {
  std::multimap<std::uint32_t, std::uint32_t> callers;
  std::int32_t list = 0;
  for (std::size_t index = 0; index < sections.calls.size() / sizeof(CallGraphEntry); ++index) {
    const auto [function, other] = entry_at<CallGraphEntry>(sections.calls, index);
    if (function == 0) {
      list = other;
    } else if (list == list_of_direct_calls) {
      callers.emplace(other, function);
    } else if (list == list_of_indirect_callers) {
      callers.emplace(any_function_pointer, function);
    } else if (list == list_of_functions_with_address_taken &&
               !is_kernel_symbol(sections.symbol(function))) {
      callers.emplace(function, any_function_pointer);
    }
  }
  return callers;
}

}  // namespace

std::vector<std::string_view> kernels_that_launch(std::string_view cubin) {
  return kernels_that_call(cubin, is_device_launch);
}

std::vector<std::string_view> kernels_that_call(
    std::string_view cubin, const std::function<bool(std::string_view)>& is_wanted) {
  const CallGraphSections sections(cubin);
  const auto callers = callers_by_callee(sections);
  std::vector<std::uint32_t> to_visit;
  for (const auto& [callee, caller] : callers) {
    if (is_wanted(sections.name(callee))) to_visit.push_back(caller);
  }
  std::set<std::uint32_t> visited;
  std::vector<std::string_view> kernels;
  while (!to_visit.empty()) {
    const std::uint32_t function = to_visit.back();
    to_visit.pop_back();
    if (!visited.insert(function).second) continue;
    if (is_kernel_symbol(sections.symbol(function))) kernels.push_back(sections.name(function));
    const auto [first, last] = callers.equal_range(function);
    for (auto call = first; call != last; ++call) to_visit.push_back(call->second);
  }
  return kernels;
}

}  // namespace gpuharness::capture
