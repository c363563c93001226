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

/// Gives nothing for the name of a switch that turns something off, such as --no-password.
os::Strings words_of_name(std::string_view name) {
  os::Strings words = os::split(os::lower(name), "_-.");
  if (!words.empty() && words[0] == "no") words.clear();
  return words;
}

/// Only the end of a name counts, because --tokenizer, --max-tokens and --password-file hold no
/// secret. "token" needs more evidence, as language models use that word too.
bool is_named_secret(std::string_view name, std::string_view value) {
  const os::Strings words = words_of_name(name);
  const std::string joined = os::join(words, "");
  const bool is_token = joined.ends_with("token");
  if (!is_token &&
      !ends_with_any(joined, {"password", "passwd", "passphrase", "secret", "credential",
                              "credentials", "authorization", "apikey", "accesskey", "secretkey",
                              "privatekey", "licensekey", "accountkey", "authkey"})) {
    return false;
  }
  if (is_listed(os::lower(value), {"", "0", "1", "true", "false", "on", "off", "yes", "no"})) {
    return false;
  }
  const bool is_index = value.size() <= 6 && os::to_unsigned(value);
  const bool is_vocabulary =
      words.size() > 1 &&
      is_listed(words[words.size() - 2],
                {"bos", "eos", "pad", "unk", "sep", "cls", "mask", "start", "stop", "end", "per"});
  return !is_token || (!is_index && !is_vocabulary);
}

/// A name such as "key" also has everyday meanings, so its value must look generated.
bool is_generated_key(std::string_view name, std::string_view value) {
  const os::Strings words = words_of_name(name);
  return !words.empty() &&
         is_listed(words.back(), {"key", "auth", "pass", "pwd", "sig", "signature", "cookie"}) &&
         value.size() >= generated_key_length && !value.starts_with('/') &&
         value.find_first_of("0123456789") != std::string_view::npos;
}

/// A name inside an argument, the punctuation after it, and all the rest of the argument.
struct NamedValue {
  std::string_view name;
  std::string_view separator;
  std::string_view rest;

  bool has(std::string_view text) const { return separator.find(text) != std::string_view::npos; }
  bool is_quoted() const { return ends_with_any(separator, {"\"", "'"}); }

  bool is_assignment() const {
    // In a script, `token = f(x)` and `token == y` are code.
    const std::size_t word_end = rest.find_first_not_of(name_characters);
    const bool is_call = has(" ") && word_end != std::string_view::npos && rest[word_end] == '(';
    if (name == "token" && !is_quoted() && (is_call || has("=="))) return false;
    if (has("=")) return true;
    // A bare colon also separates the names of tests, and two of them the parts of a C++ name.
    if (separator == ":") return name.find('.') == std::string_view::npos;
    if (has(":")) return separator != "::";
    return name.starts_with('-') && separator.starts_with(' ') && !rest.starts_with("--");
  }

  /// Where the value ends cannot be known for sure. This is its likeliest extent.
  std::string_view likely_value() const {
    const std::string_view value =
        rest.substr(std::min(rest.find_first_not_of("[{\\\"' "), rest.size()));
    const bool may_hold_spaces = is_quoted() || has(":");
    return value.substr(0, value.find_first_of(may_hold_spaces ? "\\\"',}\n" : " &;,\\\"')}\n"));
  }

  bool is_secret(bool starts_argument) const {
    if (!is_assignment()) return false;
    // Only JSON shows where a harmless value such as `true` ends. Elsewhere it may begin a
    // password.
    const bool is_json_literal = has(":") && !is_quoted();
    return is_named_secret(name,
                           is_json_literal ? rest.substr(0, rest.find_first_of(",}")) : rest) ||
           is_generated_key(name, starts_argument ? rest : likely_value());
  }
};

/// Whether the part of a URL that follows "://" begins with a user. A password may hold a slash, so
/// a colon that no port follows counts too. The user "git" is the same for everyone.
bool begins_with_user(std::string_view address) {
  const std::string_view authority = address.substr(0, address.find('/'));
  if (authority.find('@') != std::string_view::npos) return !authority.starts_with("git@");
  const std::size_t colon = authority.rfind(':');
  return colon != std::string_view::npos && !os::to_unsigned(authority.substr(colon + 1));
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
      if (!is_flag && (is_named_secret(flag, argument) || is_generated_key(flag, argument))) {
        withhold(argument, 0, argument.size());
      } else if (!name.starts_with("gtest_") && name != "benchmark_filter") {
        withhold_inside(argument);
      }
      const bool is_bare = argument.find_first_not_of(name_characters) == std::string::npos;
      flag = is_bare && argument.starts_with('-') ? argument : "";
    }
  }

 private:
  void withhold(std::string& text, std::size_t begin, std::size_t end) {
    found_.push_back(text.substr(begin, end - begin));
    text.replace(begin, end - begin, withheld_mark);
  }

  /// A secret may hold any character, so no quote or delimiter is trusted to end one. All that
  /// follows a secret's name is withheld, and a URL's user is taken to end at the last "@".
  void withhold_inside(std::string& text) {
    os::Strings values;
    std::size_t rest = find_named_secrets(text, values);
    const std::size_t scheme_end = text.find("://");
    const std::size_t user = scheme_end == std::string::npos ? scheme_end : scheme_end + 3;
    const std::size_t user_end = text.rfind('@');
    const bool has_user = user_end != std::string::npos && user < user_end &&
                          begins_with_user(std::string_view(text).substr(user));
    if (has_user && rest <= user_end) rest = std::min(rest, user);
    if (rest != std::string::npos) withhold(text, rest, text.size());
    if (has_user && rest > user_end) withhold(text, user, user_end);
    // A program may print a value without what follows it in the argument.
    found_.insert(found_.end(), values.begin(), values.end());
  }

  /// Finds `NAME=VALUE`, `NAME: VALUE` and `--NAME VALUE`, with or without quotes. Adds the likely
  /// value of each secret to `values`, and returns where the first begins, or npos.
  static std::size_t find_named_secrets(std::string_view text, os::Strings& values) {
    std::size_t first = std::string::npos;
    std::size_t at = 0;
    while ((at = text.find_first_of(name_characters, at)) != std::string::npos) {
      const std::size_t name_begin = at;
      at = text.find_first_not_of(name_characters, at);
      const std::size_t begin = text.find_first_not_of("=: \t\"'\\]", at);
      if (begin == std::string::npos) break;
      const NamedValue named{text.substr(name_begin, at - name_begin), text.substr(at, begin - at),
                             text.substr(begin)};
      if (!named.is_secret(/*starts_argument=*/name_begin == 0)) continue;
      first = std::min(first, begin);
      values.emplace_back(named.likely_value());
    }
    return first;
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
