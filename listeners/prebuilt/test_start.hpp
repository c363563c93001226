#pragma once

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>

/// The part of libgpuharness_preload.so that sets protocol::test_start_variable. A launcher may
/// replace itself with the test program, whose supervisor could then not tell which test it is in.
namespace gpuharness::listeners {

inline void note_start_of_test(char** argv) {
  constexpr const char* variable = "GPUHARNESS_INTERNAL_TEST_START";
  constexpr const char* in_ctest = "ctest";
  if (std::getenv("GPUHARNESS_INTERNAL_TEST_LIST") == nullptr) return;
  if (std::strcmp(program_invocation_short_name, in_ctest) == 0) {
    setenv(variable, in_ctest, 1);
    return;
  }
  const char* inherited = std::getenv(variable);
  if (inherited == nullptr || std::strcmp(inherited, in_ctest) != 0) return;

  char* text = nullptr;
  std::size_t size = 0;
  FILE* stream = open_memstream(&text, &size);
  if (stream == nullptr) return;
  timespec now{};
  clock_gettime(CLOCK_BOOTTIME, &now);
  std::fprintf(stream, "%lld", now.tv_sec * 1000LL + now.tv_nsec / 1'000'000);
  for (; *argv != nullptr; ++argv) std::fprintf(stream, "\x1f%s", *argv);
  std::fclose(stream);
  constexpr std::size_t longest_value = 64 << 10;  // A much longer one would make exec fail.
  setenv(variable, size <= longest_value ? text : "", 1);
  std::free(text);
}

}  // namespace gpuharness::listeners
