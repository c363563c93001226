#include "tool/inventory/device_code.hpp"

#include "common/debuginfo/mapped_file.hpp"
#include "tool/inventory/fatbin.hpp"

namespace gpuharness::inventory {
namespace {

os::Strings kernels_in(std::string_view ptx) {
  constexpr std::string_view keyword = ".entry ";
  os::Strings symbols;
  for (std::size_t at = 0; (at = ptx.find(keyword, at)) != ptx.npos;) {
    at += keyword.size();
    symbols.emplace_back(ptx.substr(at, ptx.find_first_of("( \n", at) - at));
  }
  return symbols;
}

}  // namespace

std::set<std::string> binaries_of(const results::Catalogue& catalogue) {
  std::set<std::string> binaries;
  for (const results::Case& entry : catalogue.cases) {
    for (const auto& attempt : entry.attempts) {
      const results::Result result = attempt.result();
      if (result.has_command()) binaries.insert(result.invocation.program);
      binaries.insert(result.libraries.begin(), result.libraries.end());
    }
  }
  return binaries;
}

void for_each_module(const std::string& binary, unsigned architecture,
                     const std::function<void(const Module&)>& visit) {
  const debuginfo::MappedFile file(binary);
  if (file.content().empty()) throw std::runtime_error("it is not on this machine");
  for (const Fatbin& fatbin :
       read_fatbins(debuginfo::ElfFile(file.content()).content(".nv_fatbin"))) {
    const FatbinImage* image = image_for(fatbin, architecture);
    if (image == nullptr) continue;
    const std::string bytes = image->unpack();
    visit({debuginfo::Cubin(bytes), image->is_ptx ? kernels_in(bytes) : os::Strings(),
           image->architecture});
  }
}

}  // namespace gpuharness::inventory
