#include "common/debuginfo/cubin.hpp"

#include <elf.h>

namespace gpuharness::debuginfo {

Cubin::Cubin(std::string_view image) {
  constexpr std::string_view prefix = ".text.";
  const ElfFile elf(image);
  const auto symbols = elf.symbols();
  for (const ElfFile::Symbol& symbol : symbols) {
    if (symbol.type != STT_FUNC || symbol.section >= elf.sections().size()) continue;
    const ElfFile::Section& section = elf.sections()[symbol.section];
    if (!section.name.starts_with(prefix) || section.name.substr(prefix.size()) != symbol.name)
      continue;
    position_by_symbol_[symbol.name] = functions_.size();
    functions_.push_back({symbol.name, section.content, symbol.section, symbol.is_kernel});
  }

  const ElfFile::Section* debug_line = elf.section(".debug_line");
  if (debug_line == nullptr) return;
  debug_line_ = debug_line->content;
  // Every function starts at address 0 of its own section. So only the relocation of a sequence's
  // first address tells which function the sequence belongs to.
  for (const auto& relocation : elf.relocations(*debug_line)) {
    if (relocation.symbol >= symbols.size()) continue;
    const ElfFile::Symbol& start = symbols[relocation.symbol];
    program_by_section_.try_emplace(
        start.section, LineProgram{relocation.offset, start.value + relocation.addend});
  }
}

const Cubin::Function* Cubin::find(std::string_view symbol) const {
  const auto found = position_by_symbol_.find(symbol);
  return found != position_by_symbol_.end() ? &functions_[found->second] : nullptr;
}

LineSequence Cubin::lines_in(std::uint32_t section) const {
  const auto found = program_by_section_.find(section);
  if (found == program_by_section_.end()) return {};
  return read_line_sequence(debug_line_, found->second.address_field, found->second.base);
}

}  // namespace gpuharness::debuginfo
