#pragma once

#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstring>
#include <initializer_list>

/// The part of libgpuharness_preload.so that tells whether a process is worth loading the library
/// into. It runs in every process below `gpuharness ctest`, and so uses only libc.
namespace gpuharness::listeners {

/// The classes' names are in the data of a program that has RTTI, and else among its symbols.
inline bool names_a_framework(const char* image, std::size_t size) {
  Elf64_Ehdr header{};
  if (size >= sizeof header) std::memcpy(&header, image, sizeof header);
  const auto holds = [&](std::uint64_t offset, std::uint64_t bytes) {
    return offset <= size && bytes <= size - offset;
  };
  if (!holds(header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr)) ||
      header.e_shstrndx >= header.e_shnum)
    return false;
  const auto* sections = reinterpret_cast<const Elf64_Shdr*>(image + header.e_shoff);
  constexpr std::size_t name_bytes = sizeof ".rodata";
  for (const auto* section = sections; section != sections + header.e_shnum; ++section) {
    const std::uint64_t name = sections[header.e_shstrndx].sh_offset + section->sh_name;
    if (!holds(name, name_bytes) || !holds(section->sh_offset, section->sh_size)) continue;
    if (std::strcmp(image + name, ".rodata") != 0 && std::strcmp(image + name, ".strtab") != 0)
      continue;
    for (const char* text : {"8internal17TestEventRepeater", "5Catch13MultiReporter"}) {
      if (memmem(image + section->sh_offset, section->sh_size, text, std::strlen(text)) != nullptr)
        return true;
    }
  }
  return false;
}

inline bool may_be_test_program() {
  if (dlsym(RTLD_DEFAULT, "_ZN7testing8UnitTest11GetInstanceEv") != nullptr ||
      dlsym(RTLD_DEFAULT, "_ZN5Catch21getMutableRegistryHubEv") != nullptr)
    return true;
  const int file = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  const auto size = static_cast<std::size_t>(lseek(file, 0, SEEK_END));
  void* image = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
  close(file);
  if (image == MAP_FAILED) return false;
  const bool found = names_a_framework(static_cast<const char*>(image), size);
  munmap(image, size);
  return found;
}

}  // namespace gpuharness::listeners
