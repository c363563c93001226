#include "tool/ctest/presets.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

namespace gpuharness::ctest {
namespace {

/// Maps the JSON pointer of each field, such as /execution/jobs, to its value.
using PresetFields = std::map<std::string, nlohmann::json>;

/// A field, or the start of several, and its option. The option is empty if it does not matter.
struct FieldOption {
  std::string_view field;
  std::string_view option;
};

/// The allow-list. A preset's environment needs no option, since the tool inherits it from ctest.
constexpr std::array<FieldOption, 29> understood_fields{{
    {"/name", ""},
    {"/hidden", ""},
    {"/inherits", ""},
    {"/condition", ""},
    {"/vendor", ""},
    {"/displayName", ""},
    {"/description", ""},
    {"/environment", ""},
    {"/configurePreset", ""},
    {"/inheritConfigureEnvironment", ""},
    {"/configuration", ""},
    {"/output", ""},
    {"/filter/include/name", "-R"},
    {"/filter/include/label", ""},
    {"/filter/include/index", ""},
    {"/filter/include/useUnion", "--union=ON"},
    {"/filter/exclude/name", "-E"},
    {"/filter/exclude/label", ""},
    {"/filter/exclude/fixtures", ""},
    {"/execution/jobs", ""},
    {"/execution/testLoad", ""},
    {"/execution/noTestsAction", ""},
    {"/execution/scheduleRandom", ""},
    {"/execution/interactiveDebugging", ""},
    {"/execution/resourceSpecFile", "--resource-spec-file"},
    {"/execution/timeout", "--timeout"},
    {"/execution/stopOnFailure", "--stop-on-failure"},
    {"/execution/repeat/mode", "--repeat"},
    {"/execution/repeat/count", ""},
}};

/// The test presets of a project, with those of the files that it includes.
class TestPresets {
 public:
  void read(const os::Path& file) {
    if (!exists(file) || !visited_.insert(canonical(file)).second) return;
    const auto document = nlohmann::json::parse(os::read_file(file));
    for (const auto& preset : document.value("testPresets", nlohmann::json::array())) {
      by_name_[preset.at("name").get<std::string>()] = preset;
    }
    for (const auto& included : document.value("include", os::Strings())) {
      read(file.parent_path() / included);
    }
  }

  /// Adds the fields that `fields` lacks. Throws std::exception if a preset is missing.
  void collect(const std::string& name, PresetFields& fields) {
    if (!collected_.insert(name).second) return;
    const nlohmann::json& preset = by_name_.at(name);
    const nlohmann::json flat = preset.flatten();
    for (const auto& field : flat.items()) {
      // CMake takes an empty text for a field that is not given.
      const nlohmann::json& value = field.value();
      const bool is_empty_text = value.is_string() && value.get<std::string>().empty();
      if (!value.is_null() && !is_empty_text) fields.emplace(field.key(), value);
    }
    // The library iterates over a single name as it does over a list of one.
    for (const auto& parent : preset.value("inherits", nlohmann::json::array())) {
      collect(parent.get<std::string>(), fields);
    }
  }

 private:
  std::map<std::string, nlohmann::json> by_name_;
  std::set<os::Path> visited_;
  std::set<std::string> collected_;
};

/// Every macro ends in a brace, which has no other use in CMake's regular expressions.
bool has_macro(const std::string& text) {
  return text.find('$') != std::string::npos && text.find('{') != std::string::npos;
}

os::Strings options_of_field(const std::string& field, const nlohmann::json& value) {
  if (value == false || field.find("/$comment") != std::string::npos) return {};
  if (field == "/execution/showOnly") return {"--show-only"};
  const auto* const known = std::ranges::find_if(understood_fields, [&](const FieldOption& each) {
    return (field + "/").starts_with(std::string(each.field) + "/");
  });
  const std::string described = "the preset's " + field.substr(1);
  if (known == understood_fields.end()) return {described};

  const std::string option(known->option);
  if (option.empty()) return {};
  if (value.is_boolean()) return {option};
  const std::string text = value.is_string() ? value.get<std::string>() : value.dump();
  if (field.ends_with("/name") && has_macro(text)) return {"a macro in " + described};
  return {option, text};
}

}  // namespace

os::Strings options_of_preset(const os::Path& source_folder, const std::string& name) {
  PresetFields fields;
  try {
    TestPresets presets;
    presets.read(source_folder / "CMakePresets.json");
    presets.read(source_folder / "CMakeUserPresets.json");
    presets.collect(name, fields);
  } catch (const std::exception&) {
    return {"a preset that gpuharness cannot read"};
  }
  os::Strings options;
  for (const auto& [field, value] : fields) {
    const os::Strings words = options_of_field(field, value);
    options.insert(options.end(), words.begin(), words.end());
  }
  return options;
}

}  // namespace gpuharness::ctest
