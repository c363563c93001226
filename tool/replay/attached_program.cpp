#include "tool/replay/attached_program.hpp"

#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <vector>

namespace gpuharness::replay {
namespace {

/// The second name is the function that adapters of release 0.1.0 call.
bool starts_an_adapter(std::string_view symbol) {
  return symbol == "gpuharness_start" ||
         symbol == "_ZN10gpuharness6detail5startENS0_9FrameworkEPKPKc";
}

/// Gives nothing unless the file holds all `bytes`, which a damaged file may make any number.
template <class Entry>
std::vector<Entry> read_elf_table(const os::Fd& file, std::uint64_t offset, std::uint64_t bytes) {
  constexpr std::uint64_t largest_table = 512 << 20;
  if (bytes > largest_table) return {};
  std::vector<Entry> table(bytes / sizeof(Entry));
  const auto wanted = static_cast<ssize_t>(table.size() * sizeof(Entry));
  if (pread(file.get(), table.data(), wanted, static_cast<off_t>(offset)) != wanted) return {};
  return table;
}

bool imports_adapter_start(const os::Fd& file, const Elf64_Shdr& symbols, const Elf64_Shdr& texts) {
  std::vector<char> names = read_elf_table<char>(file, texts.sh_offset, texts.sh_size);
  names.push_back('\0');
  const auto table = read_elf_table<Elf64_Sym>(file, symbols.sh_offset, symbols.sh_size);
  return std::any_of(table.begin(), table.end(), [&](const Elf64_Sym& symbol) {
    return symbol.st_shndx == SHN_UNDEF && symbol.st_name < names.size() &&
           starts_an_adapter(&names[symbol.st_name]);
  });
}

}  // namespace

bool is_attached_program(const os::Path& file) {
  std::error_code error;
  if (!is_regular_file(file, error)) return false;
  const os::Fd opened(open(file.c_str(), O_RDONLY | O_CLOEXEC));
  const auto headers = read_elf_table<Elf64_Ehdr>(opened, 0, sizeof(Elf64_Ehdr));
  if (headers.empty()) return false;
  const Elf64_Ehdr& header = headers[0];
  if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64) {
    return false;
  }
  const auto sections =
      read_elf_table<Elf64_Shdr>(opened, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
  const auto symbols = std::find_if(sections.begin(), sections.end(), [](const auto& section) {
    return section.sh_type == SHT_DYNSYM;
  });
  return symbols != sections.end() && symbols->sh_link < sections.size() &&
         imports_adapter_start(opened, *symbols, sections[symbols->sh_link]);
}

}  // namespace gpuharness::replay
