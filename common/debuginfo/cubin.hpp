#pragma once

#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "common/debuginfo/cubin_line_program.hpp"
#include "common/debuginfo/elf_file.hpp"

namespace gpuharness::debuginfo {

/// The functions of a cubin, with their machine code and line tables. It copies nothing, so the
/// image must outlive it. A damaged image has no functions.
class Cubin {
 public:
  /// A kernel or a device function that has a code section of its own. Without -G or -rdc, a
  /// function that is not inlined lies in the section of each kernel that calls it.
  struct Function {
    std::string_view symbol;
    std::string_view code;
    std::uint32_t section = 0;
    bool is_kernel = false;
  };

  explicit Cubin(std::string_view image);

  const std::vector<Function>& functions() const { return functions_; }

  /// Gives null if there is none of that name.
  const Function* find(std::string_view symbol) const;

  /// The sequence has no rows if the cubin was built without -lineinfo and -G.
  LineSequence lines_of(const Function& function) const { return lines_in(function.section); }
  LineSequence lines_in(std::uint32_t section) const;

 private:
  struct LineProgram {
    std::uint64_t address_field = 0;
    std::uint64_t base = 0;
  };

  std::string_view debug_line_;
  std::vector<Function> functions_;
  std::unordered_map<std::string_view, std::size_t> position_by_symbol_;
  std::unordered_map<std::uint32_t, LineProgram> program_by_section_;
};

}  // namespace gpuharness::debuginfo
