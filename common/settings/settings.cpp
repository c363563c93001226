#include "common/settings/settings.hpp"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <numeric>

namespace gpuharness::settings {
namespace {

constexpr std::string_view prefix = "GPUHARNESS_";

/// The text of one setting, and its readings.
struct Value {
  std::string name;
  std::string raw;

  std::string word() const { return os::lower(os::trim(raw)); }

  [[noreturn]] void refuse(const std::string& expected) const {
    throw SettingError(name + " is " + os::shell_quote(os::shorten(raw, 80)) + ", but must be " +
                       expected);
  }

  bool among(std::initializer_list<std::string_view> words) const {
    return std::find(words.begin(), words.end(), word()) != words.end();
  }
  bool means_off() const { return among({"off", "0", "false", "no", "n", "none"}); }
  bool means_on() const { return among({"on", "1", "true", "yes", "y"}); }

  /// The index of the word. Where the first is "off", any yes means the second.
  template <class Enum>
  Enum choice(const os::Strings& words) const {
    if (words[0] == "off" && means_off()) return static_cast<Enum>(0);
    if (words[0] == "off" && means_on()) return static_cast<Enum>(1);
    const auto found = std::find(words.begin(), words.end(), word());
    if (found == words.end()) refuse("one of: " + os::join(words, ", "));
    return static_cast<Enum>(found - words.begin());
  }

  bool flag() const { return choice<bool>({"off", "on"}); }

  os::Seconds seconds() const {
    std::string text = word();
    if (text.ends_with('s')) text.pop_back();
    const auto number = os::to_double(os::trim(text));
    if (!number || !(*number > 0 && *number <= 1e7)) {
      refuse("a number of seconds above 0 and up to 10000000, such as 30 or 0.5");
    }
    return os::Seconds(*number);
  }

  std::uint64_t count(std::uint64_t least) const {
    const auto number = os::to_unsigned(word());
    if (!number || *number < least) refuse("a whole number of at least " + std::to_string(least));
    return *number;
  }

  std::optional<std::uint64_t> limit() const {
    return means_off() ? std::nullopt : std::optional(std::min<std::uint64_t>(count(1), 1 << 30));
  }

  os::Path path() const { return std::filesystem::absolute(os::trim(raw)).lexically_normal(); }

  /// CTest changes directory, so a relative name is also tried where the user typed it.
  os::Path existing_file() const {
    std::error_code error;
    for (const auto& candidate : {path(), os::Path(os::env("PWD").value_or("")) / os::trim(raw)}) {
      if (std::filesystem::is_regular_file(candidate, error)) return candidate;
    }
    refuse("a file that exists");
  }

  std::string file_content() const {
    try {
      return os::read_file(existing_file(), 1 << 20);
    } catch (const std::exception& error) {
      throw SettingError(error.what());
    }
  }
};

void read_shake(Settings& settings, const Value& value) {
  if (value.means_off()) return;
  for (const auto& word : os::split(value.means_on() ? "streams memory" : value.word(), ",;+ ")) {
    if (word != "streams" && word != "memory") value.refuse("off, or a list of: streams, memory");
    (word == "streams" ? settings.shake_streams : settings.shake_memory) = true;
  }
}

struct Definition {
  std::string_view name;
  void (*apply)(Settings&, const Value&);
};

// clang-format off
constexpr std::array definitions = std::to_array<Definition>({
    {"PROFILE", [](Settings& s, const Value& v) { s.profile = v.choice<Profile>({"off", "on", "failures"}); }},
    {"DETAIL", [](Settings& s, const Value& v) { s.detail = v.choice<Detail>({"timeline", "launches", "full"}); }},
    {"DIR", [](Settings& s, const Value& v) { s.dir = v.path(); }},
    {"JOB", [](Settings& s, const Value& v) { s.job = os::trim(v.raw); }},
    {"KEEP_RUNS", [](Settings& s, const Value& v) { s.keep_runs = v.limit(); }},
    {"KEEP_MB", [](Settings& s, const Value& v) { s.keep_mb = v.limit(); }},
    {"DEBUG", [](Settings& s, const Value& v) { s.debug = v.choice<Debug>({"off", "break", "wait"}); }},
    {"DEBUG_SCRIPT", [](Settings& s, const Value& v) { s.debug_script = v.existing_file(); }},
    {"STRICT", [](Settings& s, const Value& v) { s.strict = v.flag(); }},
    {"HANG_SECONDS", [](Settings& s, const Value& v) { if (v.means_off()) s.hang_from_ctest = false; else s.hang = v.seconds(); }},
    {"WAIT_SECONDS", [](Settings& s, const Value& v) { s.wait = v.seconds(); s.wait_is_default = false; }},
    {"REPLAYS", [](Settings& s, const Value& v) { if (v.means_off()) s.replays = 0; else if (v.word() == "1" || !v.means_on()) s.replays = v.count(0); }},
    {"REPLAY_SECONDS", [](Settings& s, const Value& v) { s.replay_limit = v.seconds(); }},
    {"MAX_EVENTS", [](Settings& s, const Value& v) { s.max_events = v.count(100); }},
    {"RULES_FILE", [](Settings& s, const Value& v) { s.rules.add(v.file_content(), v.existing_file()); }},
    {"RULES", [](Settings& s, const Value& v) { s.rules.add(v.raw, v.name); }},
    {"SHAKE", read_shake},
    {"SEED", [](Settings& s, const Value& v) { s.seed = v.count(0); }},
    {"SCAN_MB", [](Settings& s, const Value& v) { s.scan_bytes = std::min<std::uint64_t>(v.count(1), 1 << 20) << 20; }},
    {"COLD_L2", [](Settings& s, const Value& v) { s.cold_l2 = v.flag(); }},
    {"USE_CUPTI", [](Settings& s, const Value& v) { s.use_cupti = v.flag(); }},
    {"CUPTI", [](Settings& s, const Value& v) { s.cupti = v.path(); }},
    {"CUDA_GDB", [](Settings& s, const Value& v) { s.cuda_gdb = os::trim(v.raw); }},
    {"RECORD_ENV", [](Settings& s, const Value& v) { s.record_env = os::split(v.raw, ",; "); }},
    {"INTERNAL_BATCH", [](Settings& s, const Value& v) { s.batch = v.flag(); }},
    // These two are for cmake/detail/ctest, and only checked here.
    {"BATCH", [](Settings&, const Value& v) { v.flag(); }},
    {"RESOURCES", [](Settings&, const Value& v) { v.flag(); }},
    {"CASE", [](Settings& s, const Value& v) { s.only_case = v.raw; }},
});
// clang-format on

std::string full_name(const Definition& definition) {
  return std::string(prefix).append(definition.name);
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const auto replaced = diagonal + (c == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

os::Variables gather(const os::Variables& defaults) {
  os::Variables text = defaults;
  for (const auto& definition : definitions) {
    const auto value = os::env(full_name(definition));
    if (value && !os::trim(*value).empty()) text[full_name(definition)] = *value;
  }
  return text;
}

Settings parse(const os::Variables& text) {
  Settings settings;
  for (const auto& definition : definitions) {
    const auto found = text.find(full_name(definition));
    if (found != text.end()) definition.apply(settings, {found->first, found->second});
  }
  // At that detail the whole trace is held in memory.
  if (settings.detail == Detail::full && !text.contains("GPUHARNESS_MAX_EVENTS"))
    settings.max_events = 200'000;
  if (!settings.debug_script.empty() && !text.contains("GPUHARNESS_DEBUG")) {
    settings.debug = Debug::stop;
  }
  return settings;
}

os::Strings misspelt_names() {
  os::Strings lines;
  for (const auto& [name, value] : os::all_variables()) {
    if (name.size() > 64 || !os::lower(name).starts_with("gpu")) continue;
    const auto distance = [word = os::lower(name)](const Definition& definition) {
      return edit_distance(word, os::lower(full_name(definition)));
    };
    const auto& nearest =
        *std::min_element(definitions.begin(), definitions.end(),
                          [&](auto& a, auto& b) { return distance(a) < distance(b); });
    if (name != full_name(nearest) && distance(nearest) <= 2) {
      lines.push_back(name + " is not a setting; did you mean " + full_name(nearest) + "?");
    }
  }
  return lines;
}

}  // namespace gpuharness::settings
