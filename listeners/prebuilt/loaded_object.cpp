#include "listeners/prebuilt/loaded_object.hpp"

#include <dlfcn.h>

#include <span>

namespace gpuharness::listeners::prebuilt {
namespace {

const link_map* object_that_exports(const char* symbol) {
  void* object = nullptr;
  Dl_info info{};
  if (const void* address = dlsym(RTLD_DEFAULT, symbol)) {
    dladdr1(address, &info, &object, RTLD_DL_LINKMAP);
  } else {
    dlinfo(dlopen(nullptr, RTLD_LAZY), RTLD_DI_LINKMAP, static_cast<void*>(&object));
  }
  return static_cast<const link_map*>(object);
}

char* loaded_address(const link_map& object, std::uint64_t address) {
  return reinterpret_cast<char*>(object.l_addr + address);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace

LoadedObject::LoadedObject(const char* symbol, std::string_view name_space)
    : object_(object_that_exports(symbol)),
      file_(*object_->l_name != '\0' ? object_->l_name : "/proc/self/exe"),
      elf_(file_.content()) {
  for (const auto& each : elf_.symbols()) {
    // The names of members, constant members and vtables begin with at most six other characters.
    const std::string_view start = each.name.substr(0, name_space.size() + 6);
    if (each.section != 0 && start.find(name_space) != std::string_view::npos)
      symbols_.emplace(each.name, each.value);
  }
}

void* LoadedObject::find(std::string_view symbol) const {
  // The program may hold the copy of a library's variable that is really used.
  if (void* exported = dlsym(RTLD_DEFAULT, std::string(symbol).c_str())) return exported;
  const auto found = symbols_.find(symbol);
  return found != symbols_.end() ? loaded_address(*object_, found->second) : nullptr;
}

std::string_view LoadedObject::loaded_content(std::string_view section) const {
  const auto* found = elf_.section(section);
  if (found == nullptr) return {};
  return {loaded_address(*object_, found->address), found->content.size()};
}

std::vector<void**> LoadedObject::pointers_to(const void* target) const {
  std::vector<void**> found;
  // A program that is not position-independent has its vtables among the constants.
  for (const char* section : {".data.rel.ro", object_->l_addr == 0 ? ".rodata" : ""}) {
    const std::string_view bytes = loaded_content(section);
    auto* first = reinterpret_cast<void**>(const_cast<char*>(bytes.data()));
    for (void*& word : std::span(first, bytes.size() / sizeof(void*))) {
      if (word == target) found.push_back(&word);
    }
  }
  return found;
}

/// A type_info has a pointer to its name in its second word. A vtable has a zero, then a pointer to
/// the type_info, and then its functions.
void** LoadedObject::vtable_of(const std::string& mangled_class) const {
  if (void* vtable = find("_ZTV" + mangled_class)) return static_cast<void**>(vtable) + 2;
  const std::string_view constants = loaded_content(".rodata");
  const std::string name = mangled_class + '\0';
  for (auto at = constants.find(name); at != std::string_view::npos;
       at = constants.find(name, at + 1)) {
    for (void** to_name : pointers_to(constants.data() + at)) {
      for (void** to_type : pointers_to(to_name - 1)) {
        if (to_type[-1] == nullptr) return to_type + 1;
      }
    }
  }
  return nullptr;
}

}  // namespace gpuharness::listeners::prebuilt
