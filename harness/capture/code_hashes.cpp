#include "harness/capture/code_hashes.hpp"

#include "common/debuginfo/elf_file.hpp"
#include "common/debuginfo/machine_code.hpp"

namespace gpuharness::capture {

void CodeHashes::add_cubin(std::string_view cubin) {
  constexpr std::string_view prefix = ".text.";
  const debuginfo::ElfFile elf(cubin);
  const std::lock_guard lock(mutex_);
  for (const auto& section : elf.sections()) {
    if (!section.name.starts_with(prefix)) continue;
    hashes_[journal::id_of(section.name.substr(prefix.size()))] =
        debuginfo::code_hash(section.content);
  }
}

std::uint64_t CodeHashes::of(std::string_view symbol) {
  const std::lock_guard lock(mutex_);
  const auto found = hashes_.find(journal::id_of(symbol));
  return found != hashes_.end() ? found->second : 0;
}

}  // namespace gpuharness::capture
