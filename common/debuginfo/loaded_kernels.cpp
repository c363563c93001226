#include "common/debuginfo/loaded_kernels.hpp"

#include <elf.h>
#include <execinfo.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "common/debuginfo/device_lines.hpp"
#include "common/debuginfo/mapped_file.hpp"
#include "common/debuginfo/source_parameters.hpp"
#include "common/os/library_code.hpp"

namespace gpuharness::debuginfo {
namespace {

/// Gives each parameter that lacks a name the one in the source, if the two lists agree in length.
/// Returns whether the source shows the kernel.
bool add_names_from_source(KernelDeclaration& kernel, const std::string& symbol) {
  const auto names = parameter_names_in_source(MappedFile(kernel.file).content(), kernel.line,
                                               os::demangle(symbol));
  if (!names) return false;
  if (kernel.parameters.empty()) kernel.parameters.resize(names->size());
  if (kernel.parameters.size() != names->size()) return false;
  for (std::size_t i = 0; i < names->size(); ++i) {
    if (kernel.parameters[i].name.empty()) kernel.parameters[i].name = (*names)[i];
  }
  return true;
}

}  // namespace

struct LoadedKernels::Object {
  Object(const std::string& name, std::uint64_t load_address)
      : name(name), load_address(load_address), file(name.empty() ? "/proc/self/exe" : name) {}

  std::string name;  ///< It is empty for the program itself.
  std::uint64_t load_address;
  MappedFile file;
  ElfFile elf{file.content()};
  HostStubs stubs{elf};
};

LoadedKernels::LoadedKernels() = default;
LoadedKernels::~LoadedKernels() = default;

void LoadedKernels::add_new_objects() {
  using Loaded = std::vector<std::pair<std::string, std::uint64_t>>;
  Loaded loaded;
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t /*size*/, void* list) {
        static_cast<Loaded*>(list)->emplace_back(info->dlpi_name, info->dlpi_addr);
        return 0;
      },
      &loaded);
  for (const auto& each : loaded) {
    const bool is_known = std::any_of(objects_.begin(), objects_.end(), [&](const auto& object) {
      return object->name == each.first && object->load_address == each.second;
    });
    // The system's and NVIDIA's libraries are large, and have no debug information.
    if (!is_known && (each.first.empty() || !os::is_library_object(each.first)))
      objects_.push_back(std::make_unique<Object>(each.first, each.second));
  }
}

std::optional<KernelDeclaration> LoadedKernels::find_stub(const std::string& symbol) {
  for (const auto& object : objects_) {
    if (auto stub = object->stubs.find_by_symbol(symbol)) return stub;
  }
  std::array<void*, 64> frames{};
  const int count = backtrace(frames.data(), frames.size());
  for (int i = 0; i < count; ++i) {
    const std::uint64_t call = reinterpret_cast<std::uint64_t>(frames.at(i)) - 1;
    for (const auto& object : objects_) {
      if (auto stub = object->stubs.find_by_launcher(call - object->load_address)) return stub;
    }
  }
  return std::nullopt;
}

/// The line of a kernel's first instruction is that of its declaration. A cubin that nvcc has not
/// compressed is found by the name of the kernel's code section.
std::optional<KernelDeclaration> LoadedKernels::find_in_cubins(const std::string& symbol) const {
  const std::string section = ".text." + symbol;
  for (const auto& object : objects_) {
    const std::string_view cubins = object->elf.content(".nv_fatbin");
    if (cubins.empty()) continue;
    const auto* name = static_cast<const char*>(
        memmem(cubins.data(), cubins.size(), section.c_str(), section.size() + 1));
    const auto start = name != nullptr ? cubins.rfind(ELFMAG, name - cubins.data()) : cubins.npos;
    if (start == cubins.npos) continue;
    const os::Stack frames = device_frames(cubins.substr(start), symbol, 0);
    if (!frames.empty()) return KernelDeclaration{{}, frames.back().file, frames.back().line};
  }
  return std::nullopt;
}

std::optional<std::vector<Parameter>> LoadedKernels::parameters(const std::string& symbol) {
  add_new_objects();
  auto kernel = find_stub(symbol);
  if (!kernel) kernel = find_in_cubins(symbol);
  if (!kernel) return std::nullopt;
  const bool is_in_source = add_names_from_source(*kernel, symbol);
  if (!is_in_source && kernel->parameters.empty()) return std::nullopt;
  return kernel->parameters;
}

}  // namespace gpuharness::debuginfo
