#pragma once

#include <regex.h>

#include <array>
#include <memory>
#include <stdexcept>
#include <string>

namespace gpuharness::support {

/// A POSIX extended regular expression. std::regex overflows the stack on long kernel names.
class Pattern {
 public:
  /// Throws std::runtime_error for a malformed one.
  explicit Pattern(const std::string& text) {
    auto compiled = std::make_unique<regex_t>();
    if (const int error = regcomp(compiled.get(), text.c_str(), REG_EXTENDED | REG_NOSUB)) {
      std::array<char, 200> reason{};
      regerror(error, compiled.get(), reason.data(), reason.size());
      throw std::runtime_error(text + " is not a regular expression: " + reason.data());
    }
    regex_.reset(compiled.release(), [](regex_t* regex) {
      regfree(regex);
      delete regex;
    });
  }

  bool found_in(const std::string& text) const {
    return regexec(regex_.get(), text.c_str(), 0, nullptr, 0) == 0;
  }

 private:
  std::shared_ptr<regex_t> regex_;
};

}  // namespace gpuharness::support
