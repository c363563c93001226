#pragma once

#include <functional>
#include <nlohmann/json.hpp>
#include <span>

#include "common/os/file.hpp"
#include "tool/results/json_text.hpp"

/// The tool's JSON type, and the reading and writing that all of its JSON files share.
namespace gpuharness::results {

/// It keeps members in the order of writing, so that a file starts with what people look for. Use
/// no other type of the library, because each one adds many seconds to the build.
using Json = nlohmann::ordered_json;

/// An empty object with room for a whole result. A growing object copies all of its members.
Json roomy_object();

/// Gives one line, unless an `indent` is given. Bytes that are not UTF-8 become U+FFFD.
std::string json_text(const Json& json, int indent = -1);

/// Is offered each member of nested objects as soon as it has been parsed, with the keys that lead
/// to it. A member that it takes is null in the document, which so needs little memory.
using MemberTaker = std::function<bool(std::span<const std::string_view> keys, const Json& value)>;

/// Parses one of gpuharness's JSON files, checks that its format is at most `newest_format`, and
/// passes it to `use`. Any failure, including what `use` throws, becomes a std::runtime_error that
/// names the file.
void read_json_file(const os::Path& file, int newest_format,
                    const std::function<void(const Json&)>& use, const MemberTaker& take = {});

}  // namespace gpuharness::results
