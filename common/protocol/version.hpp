#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "common/protocol/packing.hpp"

namespace gpuharness::protocol {

/// The version of everything in messages.hpp and passes.hpp. Raise it when a member is added,
/// removed or moved. The library and the command of one installation always agree, but a user may
/// start a program with the command of another installation. Version 1 had no such mark.
constexpr unsigned version = 8;

struct VersionMismatch : std::runtime_error {
  VersionMismatch()
      : std::runtime_error(
            "the test program's libgpuharness and the gpuharness command are of different "
            "releases; use the command that was installed together with that library") {}
};

/// The text with which everything begins that one process sends to another.
inline std::string version_mark() {
  return "gpuharness protocol " + std::to_string(version) + "\n";
}

/// Gives what follows the version mark. Throws VersionMismatch if the mark is not this version's.
inline std::string_view after_version_mark(std::string_view bytes) {
  static const std::size_t size = version_mark().size();
  if (bytes.substr(0, size) != version_mark()) throw VersionMismatch();
  return bytes.substr(size);
}

template <class T>
std::string pack_versioned(const T& value) {
  return version_mark() + pack(value);
}

/// Throws VersionMismatch, or std::runtime_error if the bytes are cut short.
template <class T>
T unpack_versioned(std::string_view bytes) {
  return unpack<T>(after_version_mark(bytes));
}

}  // namespace gpuharness::protocol
