#pragma once

#include <nlohmann/json.hpp>

#include "common/os/file.hpp"

namespace gpuharness::results {

/// Whether brackets outside strings nest deeper than `limit`. Far faster than the parser's
/// callback.
inline bool nests_deeper(std::string_view text, int limit) {
  int depth = 0;
  bool quoted = false;
  for (std::size_t i = 0; i < text.size() && depth <= limit; ++i) {
    const char c = text[i];
    if (c == '"') quoted = !quoted;
    if (quoted && c == '\\') ++i;
    if (!quoted) depth += c == '[' || c == '{' ? 1 : c == ']' || c == '}' ? -1 : 0;
  }
  return depth > limit;
}

/// Gives what `convert` makes of one of gpuharness's JSON files, whose format may be up to
/// `newest`. Throws std::runtime_error, which names the file and what is wrong with it.
template <class Document, class Convert>
auto read_json(const os::Path& file, int newest, Convert convert) {
  const std::string text = os::read_file(file);
  try {
    if (text.find('\0') != std::string::npos) throw std::runtime_error("it is not UTF-8 text");
    if (nests_deeper(text, 32)) throw std::runtime_error("it is nested more than 32 levels deep");
    const Document json = Document::parse(text);
    if (!json.contains("format") || !json.at("format").is_number_unsigned()) {
      throw std::runtime_error("it is not a gpuharness file");
    }
    if (json.at("format") > newest) {
      throw std::runtime_error("its format " + json.at("format").dump() +
                               " needs a newer gpuharness");
    }
    return convert(json);
  } catch (const std::exception& error) {
    std::string_view cause = error.what();
    if (cause.starts_with("[json.exception")) cause.remove_prefix(cause.find(' ') + 1);
    throw std::runtime_error("cannot read " + file.string() + ": " +
                             std::string(cause.substr(0, 300)));
  }
}

}  // namespace gpuharness::results
