#pragma once

#include <cstdint>
#include <optional>
#include <span>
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

/// Quotes `text` so that a POSIX shell reads it as one word, whatever it holds.
std::string shell_quote(std::string_view text);

/// Gives `text` with control characters spelled out, so that it cannot drive a terminal.
std::string printable(std::string_view text);

/// Cuts a text of more than `limit` bytes between two UTF-8 characters, and ends it with "...".
std::string shorten(std::string_view text, std::size_t limit);

/// Gives "1 launch" or "2 launches".
std::string counted(std::uint64_t count, std::string_view one, std::string_view many);

/// Gives "0x1f".
std::string hexadecimal(std::uint64_t value);

/// Gives "2.5 s".
std::string seconds_text(double seconds);

/// These give nothing unless the whole of `text` is a number. They ignore the program's locale.
std::optional<std::uint64_t> to_unsigned(std::string_view text);
std::optional<double> to_double(std::string_view text);

/// Returns anything that is not a mangled C++ name as it is. A symbol of more than 1,024 characters
/// needs c++filt, which is run once for it, and stays mangled where c++filt is not installed.
std::string demangle(const std::string& symbol);

/// Does the same for many symbols, and runs c++filt only once for many of the long ones.
Strings demangle_all(const Strings& symbols);

/// Leaves such long symbols mangled, and so never starts a program.
std::string demangle_if_short(const std::string& symbol);

/// The FNV-1a hash. It is part of artifact folders' names, so it must never change.
std::uint64_t stable_hash(std::string_view text);

/// Prints a message for the user, with "[gpuharness] " before each line. It makes a single write,
/// so that the lines of parallel tests do not mix.
void say(int fd, std::string_view text);

/// Gives "(4,0,0)", for an index or a size in a grid.
std::string coordinates_text(std::span<const std::uint32_t, 3> index);

}  // namespace gpuharness::os
