#pragma once

#include <string>
#include <string_view>

/// JSON's treatment of text, for code that does not need the slow headers of the JSON library.
namespace gpuharness::results {

/// Quotes and escapes `text` as a JSON string. Bytes that are not UTF-8 become U+FFFD.
std::string json_string(std::string_view text);

/// Replaces the bytes of `text` that are not UTF-8 with U+FFFD.
std::string valid_utf8(std::string_view text);

}  // namespace gpuharness::results
