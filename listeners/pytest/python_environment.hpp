#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>

/// The part of libgpuharness_preload.so that lets pytest find the plugin. It is done inside each
/// Python process, because a launcher or CTest may have replaced PYTHONPATH on the way there. The
/// plugin takes both additions back.
namespace gpuharness::listeners {

/// Whether the interpreter's own options, which precede the script, include -E or -I.
inline bool python_ignores_environment(char** argv) {
  for (char** word = *argv != nullptr ? argv + 1 : argv; *word != nullptr && **word == '-';
       ++word) {
    const char letter = (*word)[std::strcspn(*word, "EIcmWX")];
    if (letter == 'E' || letter == 'I') return true;
    if (letter == 'c' || letter == 'm') break;
    const bool value_follows = letter != '\0' && std::strlen(*word) == 2 && word[1] != nullptr;
    if (value_follows) ++word;
  }
  return false;
}

inline void prepend_once(const char* variable, const char* entry, char separator) {
  const char* old = std::getenv(variable);
  if (old != nullptr && std::strstr(old, entry) != nullptr) return;
  char* joined = nullptr;
  if (old == nullptr || *old == '\0') {
    setenv(variable, entry, 1);
  } else if (asprintf(&joined, "%s%c%s", entry, separator, old) >= 0) {
    setenv(variable, joined, 1);
    std::free(joined);
  }
}

/// `library` is the full path of any of the installation's libraries.
inline void offer_pytest_plugin(const char* library, char** argv) {
  constexpr const char* option = "-p gpuharness_pytest";
  // PYTHONPATH cannot hold a colon.
  if (python_ignores_environment(argv) || std::strchr(library, ':') != nullptr) return;
  char* folder = nullptr;
  const auto length = static_cast<int>(std::strrchr(library, '/') - library);
  if (asprintf(&folder, "%.*s/gpuharness-python", length, library) < 0) return;
  prepend_once("PYTHONPATH", folder, ':');
  prepend_once("PYTEST_ADDOPTS", option, ' ');
  std::free(folder);
}

}  // namespace gpuharness::listeners
