#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "common/os/clock.hpp"
#include "common/os/file.hpp"
#include "common/os/text.hpp"

/// Reads the text that a user gave for one setting as a choice, a number or a path.
namespace gpuharness::settings {

/// The text of one setting. A function that cannot read it throws SettingError, with a message that
/// names the variable and says what is valid.
struct Value {
  std::string variable;  ///< The setting's name, with its GPUHARNESS_ prefix.
  std::string text;

  /// Returns the text in lower case and without surrounding spaces.
  std::string word() const;
  bool means_off() const;
  bool means_on() const;

  /// Returns the enumerator whose number is the position of the text in `words`. If the first word
  /// is "off", then every way to say no chooses it, and every way to say yes chooses the second.
  template <class Enum>
  Enum choice(const os::Strings& words) const {
    return static_cast<Enum>(position_in(words));
  }

  bool flag() const;
  os::Seconds seconds() const;
  std::uint64_t count(std::uint64_t least) const;

  /// Returns a positive number, or nothing if the limit is turned off.
  std::optional<std::uint64_t> limit() const;

  /// Returns the text without surrounding spaces, and with the home folder for a leading "~".
  std::string expanded() const;

  /// Returns an absolute path, which need not exist.
  os::Path path() const;

  /// CTest runs a test in another folder than the one where the user typed the setting, so a
  /// relative name is looked for in both.
  os::Path existing_file() const;
  std::string file_content() const;

  /// Throws the SettingError. `expected` completes the words "but must be".
  [[noreturn]] void refuse(const std::string& expected) const;

 private:
  std::size_t position_in(const os::Strings& words) const;
};

}  // namespace gpuharness::settings
