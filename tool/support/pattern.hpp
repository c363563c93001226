#pragma once

#include <regex.h>

#include <array>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace gpuharness::support {

/// A POSIX extended regular expression, which is the only kind that the tool uses. std::regex
/// recurses for each character, and so overflows the stack on a long kernel name.
class Pattern {
 public:
  /// The leftmost match in a text. POSIX has no lazy `.*?`, and a `.*` is slow to capture in a long
  /// text. Match only the fixed part instead, and take the rest from `before` and `after`.
  struct Match {
    std::string before;
    /// Group 0 is the whole match. A group that took no part in it is empty.
    std::vector<std::string> groups;
    std::string after;
  };

  /// Throws std::runtime_error if `expression` is malformed.
  explicit Pattern(const std::string& expression) {
    auto compiled = std::make_unique<regex_t>();
    if (const int error = regcomp(compiled.get(), expression.c_str(), REG_EXTENDED)) {
      std::array<char, 200> reason{};
      regerror(error, compiled.get(), reason.data(), reason.size());
      throw std::runtime_error(expression + " is not a regular expression: " + reason.data());
    }
    regex_.reset(compiled.release(), [](regex_t* regex) {
      regfree(regex);
      delete regex;
    });
  }

  bool found_in(const std::string& text) const {
    return regexec(regex_.get(), text.c_str(), 0, nullptr, 0) == 0;
  }

  std::optional<Match> search(const std::string& text) const {
    std::vector<regmatch_t> spans(regex_->re_nsub + 1);
    if (regexec(regex_.get(), text.c_str(), spans.size(), spans.data(), 0) != 0) {
      return std::nullopt;
    }
    Match match{.before = text.substr(0, spans[0].rm_so), .after = text.substr(spans[0].rm_eo)};
    for (const regmatch_t& span : spans) {
      const bool took_part = span.rm_so >= 0;
      match.groups.push_back(took_part ? text.substr(span.rm_so, span.rm_eo - span.rm_so) : "");
    }
    return match;
  }

 private:
  std::shared_ptr<regex_t> regex_;
};

}  // namespace gpuharness::support
