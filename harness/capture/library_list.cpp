#include "harness/capture/library_list.hpp"

#include <link.h>

#include "common/os/library_code.hpp"
#include "common/os/text.hpp"

namespace gpuharness::capture {

void LibraryList::record_new(journal::Writer& journal) {
  struct Listing {
    std::uint64_t loads = 0;
    os::Strings paths;
  };
  const std::lock_guard lock(mutex_);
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
  loads_seen_ = listing.loads;
  for (const std::string& path : listing.paths) {
    if (path.find('/') == std::string::npos || !libraries_.insert(path).second) continue;
    std::error_code error;
    if (!os::is_library_object(path))
      journal.append(journal::Library{journal.intern(absolute(os::Path(path), error).native())});
  }
}

}  // namespace gpuharness::capture
