#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace gpuharness::debuginfo {

/// The sections, symbols and relocations of a 64-bit little-endian ELF image: a program, a shared
/// library or a cubin. It copies nothing, so the image must outlive it and all that it returns.
/// Whatever is damaged counts as absent.
class ElfFile {
 public:
  struct Section {
    std::string_view name;
    /// It is empty if the section is compressed, or has no bytes inside the image.
    std::string_view content;
    std::uint32_t index = 0;
    std::uint32_t type = 0;  ///< Such as SHT_SYMTAB.
    std::uint32_t link = 0;
    std::uint32_t info = 0;
    std::uint64_t address = 0;
  };

  struct Symbol {
    std::string_view name;
    std::uint64_t value = 0;
    std::uint64_t size = 0;
    std::uint32_t section = 0;  ///< The index of the section that defines it, or 0.
    std::uint8_t type = 0;      ///< Such as STT_FUNC.
    bool is_kernel = false;     ///< A cubin marks its entry points.
  };

  struct Relocation {
    std::uint64_t offset = 0;  ///< In the section that is relocated.
    std::uint32_t symbol = 0;  ///< An index into symbols(), which the caller must check.
    std::uint32_t type = 0;
    /// It is 0 for SHT_REL, where the relocated bytes themselves hold the addend.
    std::int64_t addend = 0;
  };

  explicit ElfFile(std::string_view image);

  /// In the order of their indices. There are none if the image is not such an ELF file.
  const std::vector<Section>& sections() const { return sections_; }

  /// Gives null if there is no section of that name.
  const Section* section(std::string_view name) const;

  /// Gives an empty text if there is no section of that name.
  std::string_view content(std::string_view name) const;

  /// The symbol table in the order of its indices, or the dynamic one if the file is stripped.
  std::vector<Symbol> symbols() const;

  /// All relocations that apply to `target`, by rising offset.
  std::vector<Relocation> relocations(const Section& target) const;

 private:
  const Section* first_of_type(std::uint32_t type) const;

  std::vector<Section> sections_;
};

}  // namespace gpuharness::debuginfo
