// Prints what gpuharness reads about the kernels in a shared library. It needs no GPU.
//   parameter_reader loaded LIBRARY SYMBOL...   each kernel's parameters, as a launch would find
//   them parameter_reader launchers LIBRARY          the same for each launcher, as found by its
//   address parameter_reader damaged LIBRARY SYMBOL     how many of 2,000 damaged copies still gave
//   types
#include <dlfcn.h>

#include <iostream>
#include <random>

#include "common/debuginfo/loaded_kernels.hpp"
#include "common/os/file.hpp"
#include "debughooks/launch_arguments.hpp"

namespace {

using namespace gpuharness;

std::string members_text(const debuginfo::Type& type) {
  os::Strings parts;
  for (const debuginfo::Member& member : type.members) {
    const std::string bits = member.bits == 0 ? ""
                                              : "." + std::to_string(member.first_bit) + ":" +
                                                    std::to_string(member.bits);
    parts.push_back(
        os::trim(name_of(*member.type) + members_text(*member.type) + " " + member.name) + "@" +
        std::to_string(member.offset) + bits);
  }
  for (const auto& [value, name] : type.enumerators)
    parts.push_back(name + "=" + std::to_string(value));
  return parts.empty() ? "" : "{" + os::join(parts, ", ") + "}";
}

void print(const std::vector<debuginfo::Parameter>& parameters) {
  os::Strings parts;
  for (const auto& [name, type] : parameters)
    parts.push_back(
        os::trim((type != nullptr ? name_of(*type) + members_text(*type) : "") + " " + name));
  std::cout << os::join(parts, "; ") << "\n";
}

void print_launchers(const std::string& image) {
  const debuginfo::ElfFile file(image);
  debuginfo::HostStubs stubs(file);
  for (const auto& symbol : file.symbols()) {
    if (const auto stub = stubs.find_by_launcher(symbol.value)) print(stub->parameters);
  }
}

/// Uses the types as the product does, and returns whether there were any.
bool use_types(const std::string& image, const std::string& symbol) {
  debuginfo::HostStubs stubs{debuginfo::ElfFile(image)};
  const auto stub = stubs.find_by_symbol(symbol).value_or(debuginfo::KernelDeclaration{});
  const debughooks::Blocks blocks{{0x0101'0101'0101'0101, {4096, 1}}};
  for (const auto& [name, type] : stub.parameters) {
    if (type->bytes > 4096) continue;
    const std::string bytes(type->bytes, '\1');
    debughooks::ElementLayouts layouts;
    debughooks::describe_arguments({{name, type, bytes}}, blocks);
    debughooks::reachable_buffers({{name, type, bytes}}, blocks, layouts,
                                  [](auto, auto count) { return std::string(count, '\1'); });
  }
  return !stub.parameters.empty();
}

void read_damaged_copies(const std::string& image, const std::string& symbol) {
  std::vector<std::string_view> targets{std::string_view(image).substr(0, 64),
                                        std::string_view(image).substr(image.size() - 2048)};
  const debuginfo::ElfFile file(image);
  for (const auto& section : file.sections()) {
    if (section.name.starts_with(".debug_") && !section.content.empty())
      targets.push_back(section.content);
  }
  std::mt19937 random(1);
  int with_types = 0;
  for (int round = 0; round < 2000; ++round) {
    std::string copy = image;
    const std::string_view target =
        round % 2 == 0 ? file.content(".debug_info") : targets[random() % targets.size()];
    for (auto changes = 1 + random() % 8; changes > 0; --changes)
      copy[target.data() - image.data() + random() % target.size()] = static_cast<char>(random());
    with_types += use_types(copy, symbol) ? 1 : 0;
  }
  std::cout << with_types << "\n";
}

}  // namespace

int main(int argc, char** argv) {
  const os::Strings words(argv, argv + argc);
  if (words.size() < 3) return 2;
  if (words[1] == "launchers") print_launchers(os::read_file(words[2]));
  if (words[1] == "damaged") read_damaged_copies(os::read_file(words[2]), words.back());
  if (words[1] != "loaded") return 0;
  if (dlopen(words[2].c_str(), RTLD_NOW) == nullptr) return 1;
  debuginfo::LoadedKernels kernels;
  for (std::size_t i = 3; i < words.size(); ++i)
    print(kernels.parameters(words[i]).value_or(std::vector<debuginfo::Parameter>{{"unknown"}}));
}
