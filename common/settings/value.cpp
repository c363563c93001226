#include "common/settings/value.hpp"

#include <algorithm>
#include <initializer_list>

#include "common/os/home.hpp"
#include "common/settings/settings.hpp"

namespace gpuharness::settings {
namespace {

bool is_one_of(const std::string& word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

}  // namespace

std::string Value::word() const { return os::lower(os::trim(text)); }

bool Value::means_off() const {
  return is_one_of(word(), {"off", "0", "false", "no", "n", "none"});
}

bool Value::means_on() const { return is_one_of(word(), {"on", "1", "true", "yes", "y"}); }

std::size_t Value::position_in(const os::Strings& words) const {
  if (words[0] == "off" && means_off()) return 0;
  if (words[0] == "off" && means_on()) return 1;
  const auto found = std::find(words.begin(), words.end(), word());
  if (found == words.end()) refuse("one of: " + os::join(words, ", "));
  return found - words.begin();
}

bool Value::flag() const { return position_in({"off", "on"}) == 1; }

os::Seconds Value::seconds() const {
  std::string digits = word();
  if (digits.ends_with('s')) digits.pop_back();
  const auto number = os::to_double(os::trim(digits));
  const bool in_range = number && *number > 0 && *number <= 1e7;
  if (!in_range) refuse("a number of seconds above 0 and up to 10000000, such as 30 or 0.5");
  return os::Seconds(number.value_or(0));
}

std::uint64_t Value::count(std::uint64_t least) const {
  const auto number = os::to_unsigned(word());
  if (!number || *number < least) refuse("a whole number of at least " + std::to_string(least));
  return *number;
}

std::optional<std::uint64_t> Value::limit() const {
  if (means_off()) return std::nullopt;
  // The cap keeps a number of MiB from overflowing when it is turned into bytes.
  return std::min<std::uint64_t>(count(1), 1 << 30);
}

std::string Value::expanded() const {
  try {
    return os::expand_home(os::trim(text));
  } catch (const std::runtime_error& error) {
    throw SettingError(variable + ": " + error.what());
  }
}

os::Path Value::path() const { return std::filesystem::absolute(expanded()).lexically_normal(); }

os::Path Value::existing_file() const {
  const os::Path where_typed = os::Path(os::env("PWD").value_or("")) / expanded();
  std::error_code error;
  for (const auto& candidate : {path(), where_typed}) {
    if (std::filesystem::is_regular_file(candidate, error)) return candidate;
  }
  refuse("a file that exists");
}

std::string Value::file_content() const {
  try {
    return os::read_file(existing_file(), 1 << 20);
  } catch (const std::exception& error) {
    throw SettingError(error.what());
  }
}

void Value::refuse(const std::string& expected) const {
  throw SettingError(variable + " is " + os::shell_quote(os::shorten(text, 80)) + ", but must be " +
                     expected);
}

}  // namespace gpuharness::settings
