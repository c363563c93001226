#include "common/debuginfo/device_lines.hpp"

#include <elf.h>

#include <algorithm>
#include <optional>

#include "common/debuginfo/cubin.hpp"
#include "common/os/library_code.hpp"

namespace gpuharness::debuginfo {
namespace {

/// The line table of one code section, and the row of one instruction in it.
struct LocatedRow {
  LineSequence sequence;
  std::size_t row = 0;

  /// Of the rows that share an address, only the last describes an instruction.
  bool has_instruction(std::size_t index) const {
    const auto& rows = sequence.rows;
    return rows[index].address !=
           (index + 1 < rows.size() ? rows[index + 1].address : sequence.end);
  }

  os::Frame frame(const LineRow& of) const {
    return {.file = sequence.files[of.file - 1], .line = of.line};
  }
};

std::optional<LocatedRow> row_at_address(LineSequence sequence, std::uint64_t address) {
  const auto after =
      std::partition_point(sequence.rows.begin(), sequence.rows.end(),
                           [&](const LineRow& row) { return row.address <= address; });
  if (after == sequence.rows.begin() || address >= sequence.end) return std::nullopt;
  const std::size_t row = after - sequence.rows.begin() - 1;
  return LocatedRow{std::move(sequence), row};
}

/// `symbol` may also be that of a function inside a kernel's section.
std::optional<LocatedRow> locate_row(std::string_view cubin, const std::string& symbol,
                                     std::uint64_t offset) {
  const auto symbols = ElfFile(cubin).symbols();
  const auto function = std::find_if(symbols.begin(), symbols.end(), [&](const auto& each) {
    return each.type == STT_FUNC && each.section != SHN_UNDEF && each.name == symbol;
  });
  if (function == symbols.end()) return std::nullopt;
  return row_at_address(Cubin(cubin).lines_in(function->section), function->value + offset);
}

/// For each row, the innermost of itself and its callers that is in the user's code, or null.
std::vector<const LineRow*> innermost_user_rows(const LineSequence& sequence) {
  std::vector<std::optional<bool>> is_users_file(sequence.files.size());
  std::vector<const LineRow*> found;
  for (const LineRow& row : sequence.rows) {
    auto& is_users = is_users_file[row.file - 1];
    if (!is_users) is_users = !os::is_library_header(sequence.files[row.file - 1]);
    const LineRow* in_caller = row.caller != 0 ? found[row.caller - 1] : nullptr;
    found.push_back(*is_users && row.line != 0 ? &row : in_caller);
  }
  return found;
}

}  // namespace

os::Stack device_frames(std::string_view cubin, const std::string& symbol, std::uint64_t offset) {
  constexpr std::size_t most_frames = 1000;
  const auto located = locate_row(cubin, symbol, offset);
  os::Stack frames;
  for (std::uint64_t number = located ? located->row + 1 : 0;
       number != 0 && frames.size() < most_frames;) {
    const LineRow& row = located->sequence.rows[number - 1];
    frames.push_back(located->frame(row));
    number = row.caller;
  }
  return frames;
}

os::Strings device_functions(std::string_view cubin) {
  constexpr std::string_view prefix = ".text.";
  const ElfFile elf(cubin);
  os::Strings symbols;
  for (const auto& section : elf.sections()) {
    if (section.name.starts_with(prefix)) symbols.emplace_back(section.name.substr(prefix.size()));
  }
  return symbols;
}

os::Frame nearest_user_frame(std::string_view cubin, const std::string& symbol,
                             std::uint64_t offset) {
  const auto located = locate_row(cubin, symbol, offset);
  if (!located) return {};
  const auto user_rows = innermost_user_rows(located->sequence);
  const auto fits = [&](std::size_t index) {
    return user_rows[index] != nullptr && located->has_instruction(index);
  };
  for (std::size_t index = located->row + 1; index-- > 0;) {
    if (fits(index)) return located->frame(*user_rows[index]);
  }
  for (std::size_t index = located->row + 1; index < user_rows.size(); ++index) {
    if (fits(index)) return located->frame(*user_rows[index]);
  }
  return {};
}

}  // namespace gpuharness::debuginfo
