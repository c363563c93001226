#include "harness/capture/loaded_code.hpp"

#include <link.h>

#include "common/debuginfo/elf_file.hpp"
#include "common/debuginfo/machine_code.hpp"
#include "common/os/library_code.hpp"
#include "common/os/text.hpp"

namespace gpuharness::capture {

void LoadedCode::add_cubin(std::string_view cubin) {
  constexpr std::string_view prefix = ".text.";
  const debuginfo::ElfFile elf(cubin);
  const std::lock_guard lock(mutex_);
  for (const auto& section : elf.sections()) {
    if (!section.name.starts_with(prefix)) continue;
    hashes_[journal::id_of(section.name.substr(prefix.size()))] =
        debuginfo::code_hash(section.content);
  }
}

std::uint64_t LoadedCode::code_hash(std::string_view symbol) {
  const std::lock_guard lock(mutex_);
  const auto found = hashes_.find(journal::id_of(symbol));
  return found != hashes_.end() ? found->second : 0;
}

void LoadedCode::record_new_libraries(journal::Writer& journal) {
  struct Listing {
    std::uint64_t loads = 0;
    os::Strings paths;
  };
  Listing listing{loads_seen_};
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t /*size*/, void* data) {
        auto& found = *static_cast<Listing*>(data);
        if (found.paths.empty() && found.loads == object->dlpi_adds) return 1;
        found.loads = object->dlpi_adds;
        found.paths.emplace_back(object->dlpi_name);
        return 0;
      },
      &listing);
  const std::lock_guard lock(mutex_);
  loads_seen_ = listing.loads;
  for (const std::string& path : listing.paths) {
    if (path.find('/') == std::string::npos || !libraries_.insert(path).second) continue;
    std::error_code error;
    if (!os::is_library_object(path))
      journal.append(journal::Library{journal.intern(absolute(os::Path(path), error).native())});
  }
}

}  // namespace gpuharness::capture
