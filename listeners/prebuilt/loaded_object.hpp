#pragma once

#include <link.h>

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "common/debuginfo/elf_file.hpp"
#include "common/debuginfo/mapped_file.hpp"

namespace gpuharness::listeners::prebuilt {

/// Finds things in the loaded program or library that holds a framework, exported or not.
class LoadedObject {
 public:
  /// Takes the object that exports `symbol`, or else the program itself. Only the symbols that have
  /// `name_space` in their mangled names can be found afterwards.
  LoadedObject(const char* symbol, std::string_view name_space);

  /// Gives null if there is no such symbol, as in a stripped program.
  void* find(std::string_view symbol) const;

  /// Gives the first function slot in the vtable of a class such as "N2ns4NameE", or null. Without
  /// symbols, the vtable is found through the class's RTTI.
  void** vtable_of(const std::string& mangled_class) const;

 private:
  std::string_view loaded_content(std::string_view section) const;
  std::vector<void**> pointers_to(const void* target) const;

  const link_map* object_;
  debuginfo::MappedFile file_;
  debuginfo::ElfFile elf_;
  std::unordered_map<std::string_view, std::uint64_t> symbols_;
};

}  // namespace gpuharness::listeners::prebuilt
