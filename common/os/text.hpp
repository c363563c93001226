#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gpuharness::os {

using Strings = std::vector<std::string>;

std::string trim(std::string_view text);
std::string lower(std::string_view text);

/// Splits at any of `separators` and drops empty pieces.
Strings split(std::string_view text, std::string_view separators);
std::string join(const Strings& pieces, std::string_view separator);

/// One word for a POSIX shell, whatever `text` holds.
std::string shell_quote(std::string_view text);

/// `text` with control characters spelled out, so that it cannot drive a terminal.
std::string printable(std::string_view text);

/// At most `limit` bytes, cut between characters and ended with "...".
std::string shorten(std::string_view text, std::size_t limit);

/// "1 launch", "2 launches".
std::string counted(std::uint64_t count, std::string_view one, std::string_view many);

/// "2.5 s".
std::string seconds_text(double seconds);

/// The whole of `text` as a number, in any locale.
std::optional<std::uint64_t> to_unsigned(std::string_view text);
std::optional<double> to_double(std::string_view text);

/// Returns anything that is not a mangled C++ name as it is.
std::string demangle(const std::string& symbol);

/// FNV-1a. Stored in folder names, so it must never change.
std::uint64_t stable_hash(std::string_view text);

/// Writes `text` to `fd` in one piece, each line behind "[gpuharness] ".
void say(int fd, std::string_view text);

}  // namespace gpuharness::os
