#include "tool/results/json.hpp"

#include <algorithm>

#include "tool/results/json_parser.hpp"

namespace gpuharness::results {
namespace {

void check_json_format(const Json& json, int newest_format) {
  if (!json.contains("format")) throw std::runtime_error("it is not a gpuharness file");
  if (!json.at("format").is_number_unsigned()) {
    throw std::runtime_error("its \"format\" must be a whole number such as 1, but is " +
                             json_text(json.at("format")));
  }
  if (json.at("format") > newest_format) {
    throw std::runtime_error("its format " + json_text(json.at("format")) +
                             " needs a newer gpuharness");
  }
}

/// Drops the library's prefix, such as "[json.exception.parse_error.101]", and cuts the rest short,
/// since it may quote any amount of the file.
std::string readable_cause(std::string_view message) {
  if (message.starts_with("[json.exception")) message.remove_prefix(message.find(' ') + 1);
  return std::string(message.substr(0, 300));
}

}  // namespace

Json roomy_object() {
  Json object = Json::object();
  object.get_ref<Json::object_t&>().reserve(32);
  return object;
}

std::string json_text(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

std::string json_string(std::string_view text) { return json_text(Json(std::string(text))); }

std::string valid_utf8(std::string_view text) {
  const bool ascii = std::all_of(text.begin(), text.end(), [](char c) { return (c & 0x80) == 0; });
  if (ascii) return std::string(text);
  const std::string quoted = json_string(text);
  return Json::parse(quoted).get<std::string>();
}

void read_json_file(const os::Path& file, int newest_format,
                    const std::function<void(const Json&)>& use, const MemberTaker& take) {
  const std::string text = os::read_file(file);
  try {
    if (text.find('\0') != std::string::npos) throw std::runtime_error("it is not UTF-8 text");
    const Json json = parse_json(text, take);
    check_json_format(json, newest_format);
    use(json);
  } catch (const std::bad_alloc&) {
    throw std::runtime_error("cannot read " + file.string() + ": there is not enough memory");
  } catch (const std::exception& error) {
    throw std::runtime_error("cannot read " + file.string() + ": " + readable_cause(error.what()));
  }
}

}  // namespace gpuharness::results
