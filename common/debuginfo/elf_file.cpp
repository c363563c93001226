#include "common/debuginfo/elf_file.hpp"

#include <elf.h>

#include <algorithm>

#include "common/debuginfo/byte_reader.hpp"

namespace gpuharness::debuginfo {
namespace {

std::string_view section_bytes(std::string_view image, const Elf64_Shdr& header) {
  if (header.sh_type == SHT_NOBITS || (header.sh_flags & SHF_COMPRESSED) != 0) return {};
  return ByteReader(image, header.sh_offset).bytes(header.sh_size);
}

bool is_supported_elf(std::string_view image, const Elf64_Ehdr& header) {
  return image.starts_with(ELFMAG) && header.e_ident[EI_CLASS] == ELFCLASS64 &&
         header.e_ident[EI_DATA] == ELFDATA2LSB && header.e_shoff != 0 &&
         header.e_shentsize == sizeof(Elf64_Shdr);
}

}  // namespace

ElfFile::ElfFile(std::string_view image) {
  const auto file = ByteReader(image).read<Elf64_Ehdr>();
  if (!is_supported_elf(image, file)) return;
  ByteReader table(image, file.e_shoff);
  // The first section header holds these two numbers if they do not fit into 16 bits.
  const auto first = ByteReader(table).read<Elf64_Shdr>();
  const std::uint64_t count = file.e_shnum != 0 ? file.e_shnum : first.sh_size;
  const std::uint64_t names_index = file.e_shstrndx != SHN_XINDEX ? file.e_shstrndx : first.sh_link;
  if (count > table.remaining() / sizeof(Elf64_Shdr) || names_index >= count) return;

  ByteReader names_header(image, file.e_shoff + names_index * sizeof(Elf64_Shdr));
  const std::string_view names = section_bytes(image, names_header.read<Elf64_Shdr>());
  for (std::uint32_t index = 0; index < count; ++index) {
    const auto header = table.read<Elf64_Shdr>();
    sections_.push_back({string_at(names, header.sh_name), section_bytes(image, header), index,
                         header.sh_type, header.sh_link, header.sh_info, header.sh_addr});
  }
}

const ElfFile::Section* ElfFile::section(std::string_view name) const {
  const auto found = std::find_if(sections_.begin(), sections_.end(),
                                  [&](const Section& each) { return each.name == name; });
  return found != sections_.end() ? &*found : nullptr;
}

std::string_view ElfFile::content(std::string_view name) const {
  const Section* found = section(name);
  return found != nullptr ? found->content : std::string_view();
}

const ElfFile::Section* ElfFile::first_of_type(std::uint32_t type) const {
  const auto found = std::find_if(sections_.begin(), sections_.end(),
                                  [&](const Section& each) { return each.type == type; });
  return found != sections_.end() ? &*found : nullptr;
}

std::vector<ElfFile::Symbol> ElfFile::symbols() const {
  const Section* table = first_of_type(SHT_SYMTAB);
  if (table == nullptr) table = first_of_type(SHT_DYNSYM);
  std::vector<Symbol> all;
  if (table == nullptr || table->link >= sections_.size()) return all;
  const std::string_view names = sections_[table->link].content;
  const Section* wide_table = first_of_type(SHT_SYMTAB_SHNDX);
  ByteReader wide_indices(wide_table != nullptr ? wide_table->content : "");
  constexpr unsigned entry_point_flag = 0x10;
  for (ByteReader reader(table->content); reader.remaining() >= sizeof(Elf64_Sym);) {
    const auto symbol = reader.read<Elf64_Sym>();
    const auto wide_index = wide_indices.read<std::uint32_t>();
    all.push_back({string_at(names, symbol.st_name), symbol.st_value, symbol.st_size,
                   symbol.st_shndx == SHN_XINDEX ? wide_index : symbol.st_shndx,
                   static_cast<std::uint8_t>(ELF64_ST_TYPE(symbol.st_info)),
                   (symbol.st_other & entry_point_flag) != 0});
  }
  return all;
}

std::vector<ElfFile::Relocation> ElfFile::relocations(const Section& target) const {
  std::vector<Relocation> all;
  for (const Section& table : sections_) {
    if ((table.type != SHT_REL && table.type != SHT_RELA) || table.info != target.index) continue;
    for (ByteReader reader(table.content); !reader.at_end();) {
      const auto entry = reader.read<Elf64_Rel>();
      const std::int64_t addend = table.type == SHT_RELA ? reader.read<std::int64_t>() : 0;
      if (!reader.ok()) break;
      all.push_back({entry.r_offset, static_cast<std::uint32_t>(ELF64_R_SYM(entry.r_info)),
                     static_cast<std::uint32_t>(ELF64_R_TYPE(entry.r_info)), addend});
    }
  }
  std::sort(all.begin(), all.end(),
            [](const Relocation& a, const Relocation& b) { return a.offset < b.offset; });
  return all;
}

}  // namespace gpuharness::debuginfo
