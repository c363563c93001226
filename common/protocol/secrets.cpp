#include "common/protocol/secrets.hpp"

#include <algorithm>
#include <initializer_list>
#include <stdexcept>

#include "common/protocol/invocation.hpp"

namespace gpuharness::protocol {
namespace {

using WordList = std::initializer_list<std::string_view>;

constexpr std::string_view name_characters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.";

/// A value of this length is unlikely to be a word or a number that someone typed.
constexpr std::size_t generated_key_length = 20;

bool ends_with_any(std::string_view text, WordList endings) {
  return std::any_of(endings.begin(), endings.end(),
                     [&](std::string_view ending) { return text.ends_with(ending); });
}

bool is_listed(std::string_view word, WordList words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

/// Only the end of a name counts, because --tokenizer, --max-tokens and --password-file hold no
/// secret. "token" and "key" need more evidence, as language models and sorts use those words too.
bool is_secret(std::string_view name, std::string_view value) {
  const os::Strings words = os::split(os::lower(name), "_-.");
  if (words.empty() || words[0] == "no") return false;
  if (is_listed(os::lower(value), {"", "0", "1", "true", "false", "on", "off", "yes", "no"})) {
    return false;
  }
  const std::string joined = os::join(words, "");
  if (ends_with_any(joined, {"password", "passwd", "passphrase", "secret", "credential",
                             "credentials", "authorization", "apikey", "accesskey", "secretkey",
                             "privatekey", "licensekey", "accountkey", "authkey"})) {
    return true;
  }
  if (joined.ends_with("token")) {
    const bool is_index = value.size() <= 6 && os::to_unsigned(value);
    const bool is_vocabulary =
        words.size() > 1 &&
        is_listed(words[words.size() - 2], {"bos", "eos", "pad", "unk", "sep", "cls", "mask",
                                            "start", "stop", "end", "per"});
    return !is_index && !is_vocabulary;
  }
  const bool may_be_secret =
      is_listed(words.back(), {"key", "auth", "pass", "pwd", "sig", "signature", "cookie"});
  return may_be_secret && value.size() >= generated_key_length && !value.starts_with('/') &&
         value.find_first_of("0123456789") != std::string_view::npos;
}

/// Withholds the secrets of one command line, and remembers them.
class SecretFinder {
 public:
  const os::Strings& found() const { return found_; }

  void withhold_in(os::Strings& arguments) {
    std::string flag;  // The previous argument, if it is a flag that may take this one as a value.
    for (std::string& argument : arguments) {
      const std::string name = flag_name(argument);
      const bool is_flag =
          argument.starts_with("--") || (argument.size() == 2 && argument[0] == '-');
      if (!is_flag && is_secret(flag, argument)) {
        withhold(argument, 0, argument.size());
      } else if (!name.starts_with("gtest_") && name != "benchmark_filter") {
        withhold_in_urls(argument);
        withhold_named_values(argument);
      }
      const bool is_bare = argument.find_first_not_of(name_characters) == std::string::npos;
      flag = is_bare && argument.starts_with('-') ? argument : "";
    }
  }

 private:
  /// Returns the position after the mark.
  std::size_t withhold(std::string& text, std::size_t begin, std::size_t end) {
    found_.push_back(text.substr(begin, end - begin));
    text.replace(begin, end - begin, withheld_mark);
    return begin + withheld_mark.size();
  }

  /// Handles scheme://user:password@host, and a token in place of the user.
  void withhold_in_urls(std::string& text) {
    for (auto at = text.find("://"); at != std::string::npos; at = text.find("://", at + 1)) {
      const std::size_t begin = at + 3;
      const std::string authority = text.substr(begin, text.find_first_of("/ ", begin) - begin);
      const std::size_t length = authority.rfind('@');
      if (length == std::string::npos) continue;
      if (authority.find(':') < length || length >= generated_key_length) {
        withhold(text, begin, begin + length);
      }
    }
  }

  /// Handles NAME=VALUE as a whole argument. Inside one, such as a URL, a header or a script, it
  /// also handles `NAME: VALUE`, `"NAME":"VALUE"` and `--NAME VALUE`.
  void withhold_named_values(std::string& text) {
    std::size_t at = 0;
    while ((at = text.find_first_of(name_characters, at)) != std::string::npos) {
      const std::size_t name_begin = at;
      at = text.find_first_not_of(name_characters, at);
      const std::size_t begin = text.find_first_not_of("=: \"'", at);
      if (begin == std::string::npos) return;
      const std::string name = text.substr(name_begin, at - name_begin);
      const std::string separator = text.substr(at, begin - at);
      if (!joins_name_and_value(name, separator) || text.compare(begin, 2, "--") == 0) continue;

      const bool is_whole_argument = name_begin == 0;
      const char last = separator.back();
      std::string ends = separator == ": " ? "\"',}\n" : " &;,\"')}\n";
      if (last == '"' || last == '\'') ends = std::string(1, last);
      const std::size_t end =
          is_whole_argument ? text.size() : std::min(text.find_first_of(ends, begin), text.size());
      if (is_secret(name, text.substr(begin, end - begin))) at = withhold(text, begin, end);
    }
  }

  static bool joins_name_and_value(const std::string& name, const std::string& separator) {
    // In a script, `token = f(x)` is code, but `token = "x"` may be a secret.
    const bool is_quoted = separator.ends_with('"') || separator.ends_with('\'');
    if (separator.find('=') != std::string::npos) return separator == "=" || is_quoted;
    // A bare colon separates the items of many lists.
    if (separator.find(':') != std::string::npos) return separator.size() > 1;
    return name.starts_with('-') && separator.starts_with(' ');
  }

  os::Strings found_;
};

}  // namespace

os::Strings without_secrets(os::Strings arguments) {
  SecretFinder().withhold_in(arguments);
  return arguments;
}

std::string without_secrets_of(const os::Strings& arguments, std::string text) {
  // Replacing a shorter value would garble unrelated text.
  constexpr std::size_t shortest_replaced = 4;
  os::Strings copy = arguments;
  SecretFinder finder;
  finder.withhold_in(copy);
  for (const std::string& secret : finder.found()) {
    if (secret.size() < shortest_replaced) continue;
    std::string cleaned;
    std::size_t from = 0;
    for (auto at = text.find(secret); at != std::string::npos; at = text.find(secret, from)) {
      cleaned.append(text, from, at - from).append(withheld_mark);
      from = at + secret.size();
    }
    text = cleaned.append(text, from);
  }
  return text;
}

std::string program_case_name(const std::string& program, const os::Strings& arguments) {
  os::Strings words = without_secrets(arguments);
  words.insert(words.begin(), os::Path(program).filename());
  return os::shorten(os::join(words, " "), 200);
}

std::string case_name_without_secrets(const std::string& program_file, const std::string& name) {
  const bool is_command_line = name.starts_with(program_file + " ");
  const bool is_clean = name.find(withheld_mark) != std::string::npos;
  if (!is_command_line || is_clean) return name;
  const os::Strings words = os::split(name, " ");
  const os::Strings cleaned = without_secrets(words);
  return cleaned == words ? name : os::join(cleaned, " ");
}

void require_no_withheld(const os::Strings& arguments) {
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (arguments[i].find(withheld_mark) == std::string::npos) continue;
    const std::string flag = i > 0 && arguments[i] == withheld_mark ? arguments[i - 1] + " " : "";
    throw std::runtime_error(
        "this case cannot be replayed, because a value that looked like a secret was not stored: " +
        os::printable(os::shorten(flag + arguments[i], 200)) +
        "\nput the value into invocation.arguments in its result.json, or run your own command "
        "again with GPUHARNESS_DEBUG=break");
  }
}

}  // namespace gpuharness::protocol
