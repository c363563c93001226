#include "harness/intercept/elf_symbols.hpp"

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace gpuharness::intercept {
namespace {

using Address = ElfW(Addr);

template <class T>
T* at(Address address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

/// A loaded program or library.
class Object {
 public:
  explicit Object(const dl_phdr_info& info)
      : file_(info.dlpi_name), base_(info.dlpi_addr), segments_(info.dlpi_phdr, info.dlpi_phnum) {}

  Address base() const { return base_; }

  /// Calls `visit` with the slot of each relocation that names `symbol`.
  void for_each_import(std::string_view symbol, auto visit) const {
    for (const auto& [table, size] : {std::pair(DT_RELA, DT_RELASZ), {DT_JMPREL, DT_PLTRELSZ}}) {
      for (const auto& entry :
           std::span(pointer<ElfW(Rela)>(table), value(size) / sizeof(ElfW(Rela)))) {
        const auto index = ELF64_R_SYM(entry.r_info);
        if (index != 0 && name(index) == symbol) visit(at<Address>(base_ + entry.r_offset));
      }
    }
  }

  /// The symbol table's entry for a name that this object defines.
  ElfW(Sym) * definition(std::string_view symbol) const {
    for (std::size_t index = 1, count = symbol_count(); index < count; ++index) {
      ElfW(Sym)* entry = symbols_ + index;
      if (entry->st_shndx != SHN_UNDEF && name(index) == symbol) return entry;
    }
    return nullptr;
  }

  /// The protection of the page that holds `address`; 0 if it is not in this object.
  int protection(Address address) const {
    int flags = 0;
    for (const auto& segment : segments_) {
      if (address - (base_ + segment.p_vaddr) >= segment.p_memsz) continue;
      const Address page = getpagesize();
      const Address end = (base_ + segment.p_vaddr + segment.p_memsz) & ~(page - 1);
      if (segment.p_type == PT_GNU_RELRO && address < end) return PROT_READ;
      if (segment.p_type != PT_LOAD) continue;
      flags = PROT_READ | ((segment.p_flags & PF_W) != 0 ? PROT_WRITE : 0) |
              ((segment.p_flags & PF_X) != 0 ? PROT_EXEC : 0);
    }
    return flags;
  }

  /// Calls `visit` with each word of the object's variables, if its file's name has `name` in it.
  void for_each_variable(std::string_view name, auto visit) const {
    for (const auto& segment : segments_) {
      if (segment.p_type != PT_LOAD || (segment.p_flags & PF_W) == 0 ||
          file_.find(name) == std::string_view::npos)
        continue;
      const Address begin =
          (base_ + segment.p_vaddr + sizeof(Address) - 1) & ~(sizeof(Address) - 1);
      const Address end = base_ + segment.p_vaddr + segment.p_memsz;
      for (Address& word : std::span(at<Address>(begin), (end - begin) / sizeof(Address)))
        visit(&word);
    }
  }

  bool overwrite(Address* word, Address content) const {
    const auto address = reinterpret_cast<Address>(word);
    void* page = at<void>(address & ~static_cast<Address>(getpagesize() - 1));
    if (mprotect(page, getpagesize(), protection(address) | PROT_WRITE) != 0) return false;
    *word = content;
    mprotect(page, getpagesize(), protection(address));
    return true;
  }

 private:
  Address value(int tag) const {
    for (const auto& segment : segments_) {
      if (segment.p_type != PT_DYNAMIC) continue;
      for (auto* entry = at<ElfW(Dyn)>(base_ + segment.p_vaddr); entry->d_tag != DT_NULL; ++entry) {
        if (entry->d_tag == tag) return entry->d_un.d_val;
      }
    }
    return 0;
  }

  /// The loader turns the offsets in a dynamic section into addresses, unless the section is
  /// read-only, as the vDSO's is.
  template <class T>
  T* pointer(int tag) const {
    const Address address = value(tag);
    return at<T>(address != 0 && address < base_ ? base_ + address : address);
  }

  std::string_view name(std::size_t index) const { return strings_ + symbols_[index].st_name; }

  /// ELF does not store the size of the symbol table, but either of its hash tables implies it.
  std::size_t symbol_count() const {
    if (const auto* hash = pointer<std::uint32_t>(DT_HASH)) return hash[1];
    const auto* hash = pointer<std::uint32_t>(DT_GNU_HASH);
    if (hash == nullptr) return 0;
    const std::uint32_t* buckets = hash + 4 + hash[2] * (sizeof(Address) / 4);
    const std::uint32_t* chains = buckets + hash[0];
    std::uint32_t last = *std::max_element(buckets, chains);
    if (last < hash[1]) return hash[1];
    while ((chains[last - hash[1]] & 1) == 0) ++last;
    return last + 1;
  }

  std::string_view file_;
  Address base_;
  std::span<const ElfW(Phdr)> segments_;
  ElfW(Sym) * symbols_ = pointer<ElfW(Sym)>(DT_SYMTAB);
  const char* strings_ = pointer<char>(DT_STRTAB);
};

/// The first object in the list is the executable.
std::vector<Object> loaded_objects() {
  std::vector<Object> objects;
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t, void* list) {
        static_cast<std::vector<Object>*>(list)->emplace_back(*info);
        return 0;
      },
      &objects);
  return objects;
}

}  // namespace

bool executable_imports(std::string_view symbol) {
  bool found = false;
  loaded_objects().front().for_each_import(symbol, [&](Address*) { found = true; });
  return found;
}

bool redirect_symbol(std::string_view symbol, void* original, void* replacement) {
  const auto from = reinterpret_cast<Address>(original);
  const auto to = reinterpret_cast<Address>(replacement);
  bool done = false;
  for (const auto& object : loaded_objects()) {
    if (object.protection(from) == 0) {
      object.for_each_import(symbol, [&](Address* slot) {
        if (*slot == from) object.overwrite(slot, to);
      });
    } else if (auto* entry = object.definition(symbol)) {
      done = object.overwrite(&entry->st_value, to - object.base());
    }
  }
  return done;
}

bool overwrite_pointer(void** slot, void* content) {
  return std::ranges::any_of(loaded_objects(), [&](const Object& object) {
    return object.protection(reinterpret_cast<Address>(slot)) != 0 &&
           object.overwrite(reinterpret_cast<Address*>(slot), reinterpret_cast<Address>(content));
  });
}

void redirect_stored_pointers(std::string_view library, void* original, void* replacement) {
  for (const auto& object : loaded_objects()) {
    object.for_each_variable(library, [&](Address* word) {
      if (*word == reinterpret_cast<Address>(original))
        object.overwrite(word, reinterpret_cast<Address>(replacement));
    });
  }
}

}  // namespace gpuharness::intercept
