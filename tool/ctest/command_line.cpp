#include "tool/ctest/command_line.hpp"

#include <algorithm>
#include <array>

#include "tool/ctest/presets.hpp"

namespace gpuharness::ctest {
namespace {

enum class Takes { nothing, value, optional_number };
enum class InBatches { same, different };

/// Options that take the same kind of value. `names` has a space between them.
struct OptionGroup {
  std::string_view names;
  Takes takes;
  InBatches in_batches;
};

/// The allow-list. An option that is not here, such as one of a later CMake, is unknown.
constexpr std::array<OptionGroup, 5> understood_options{{
    {"-N --show-only --print-labels --rerun-failed --schedule-random --no-tests --progress -V "
     "--verbose -VV --extra-verbose --debug -Q --quiet --output-on-failure --no-label-summary "
     "--no-subproject-summary --no-compress-output --force-new-ctest-process",
     Takes::nothing, InBatches::same},
    {"-R --tests-regex -E --exclude-regex -L --label-regex -LE --label-exclude -I "
     "--tests-information -FA --fixture-exclude-any -FS --fixture-exclude-setup -FC "
     "--fixture-exclude-cleanup -C --build-config --test-dir --preset --timeout --test-load "
     "--resource-spec-file --schedule-random-seed -O --output-log --output-junit --max-width "
     "--test-output-size-passed --test-output-size-failed --test-output-truncation "
     "--interactive-debug-mode -T --test-action -D --dashboard -M --test-model --group",
     Takes::value, InBatches::same},
    {"-j --parallel", Takes::optional_number, InBatches::same},
    {"-F --stop-on-failure", Takes::nothing, InBatches::different},
    {"-U --union --repeat --repeat-until-fail --tests-from-file --exclude-from-file --stop-time",
     Takes::value, InBatches::different},
}};

constexpr std::string_view dashboard_options = "-T --test-action -D --dashboard";

bool is_among(std::string_view option, std::string_view names) {
  return std::ranges::count(os::split(names, " "), option) > 0;
}

const OptionGroup* group_of_option(std::string_view option) {
  for (const OptionGroup& group : understood_options) {
    if (is_among(option, group.names)) return &group;
  }
  return nullptr;
}

bool has_only_digits(std::string_view text) {
  return text.find_first_not_of("0123456789") == std::string_view::npos;
}

/// One option as it was given.
struct GivenOption {
  std::string name;
  std::string value;
  bool is_joined = false;  ///< Whether an equals sign joins the value to the name.
};

/// Reads the option at `index`, and leaves `index` at its last word.
GivenOption take_option(const os::Strings& words, std::size_t& index) {
  const std::string& word = words[index];
  if (word.starts_with("-j") && word.size() > 2 && has_only_digits(word.substr(2))) {
    return {"-j", word.substr(2)};
  }
  if (const std::size_t equals = word.find('='); equals != std::string::npos) {
    return {word.substr(0, equals), word.substr(equals + 1), true};
  }
  const OptionGroup* group = group_of_option(word);
  if (group == nullptr || group->takes == Takes::nothing || index + 1 == words.size()) {
    return {word, ""};
  }
  if (group->takes == Takes::optional_number && !has_only_digits(words[index + 1])) {
    return {word, ""};
  }
  return {word, words[++index]};
}

void note_meaning(const GivenOption& option, CommandLine& line) {
  const auto is = [&](std::string_view names) { return is_among(option.name, names); };
  if (is("-R --tests-regex")) line.include = option.value;
  if (is("-E --exclude-regex")) line.exclude = option.value;
  if (is("--timeout")) line.timeout = option.value;
  if (is("--preset")) line.preset = option.value;
  if (is("--resource-spec-file")) line.resource_spec_file = option.value;
  if (is("-j --parallel --preset")) line.may_be_parallel = true;
  if (is("-N --show-only --print-labels")) line.only_lists = true;
  if (is("-S -SP --script --script-new-process")) line.runs_script = true;
  if (is("--rerun-failed")) line.reruns_failed = true;
  if (is("--repeat")) line.repeats_after_timeout = option.value.starts_with("after-timeout");
}

void note_support(const GivenOption& option, CommandLine& line) {
  const auto is = [&](std::string_view names) { return is_among(option.name, names); };
  const std::string value = os::lower(option.value);
  const std::string with_value =
      option.name + (option.is_joined ? "=" : " ") + os::shell_quote(option.value);
  const auto note = [](std::string& first, const std::string& text) {
    if (first.empty()) first = text;
  };

  const OptionGroup* group = group_of_option(option.name);
  // CMake 3.25 passes over an option with an equals sign, and later versions obey it. -D can also
  // define any variable.
  const bool is_unclear = (is("--timeout") && option.is_joined) ||
                          (is("-D") && option.value.find('=') != std::string::npos);
  if (group == nullptr || is_unclear) {
    note(line.unknown_option, option.name);
    note(line.option_without_batches, option.name);
  } else if (group->in_batches == InBatches::different) {
    note(line.option_without_batches, option.name);
  } else if (is("-R --tests-regex -E --exclude-regex")) {
    // An empty -R selects nothing in CMake 3.25, and everything in later versions.
    const bool is_empty_include = value.empty() && is("-R --tests-regex");
    if (option.is_joined || is_empty_include) note(line.option_without_batches, with_value);
  } else if (is(dashboard_options)) {
    // A memory checker reports on a whole process, and has an ignore list of its own.
    const bool checks_memory = value == "all" || value.find("mem") != std::string::npos;
    if (!checks_memory) return;
    line.checks_memory = true;
    note(line.option_without_batches, with_value);
  }
}

}  // namespace

// This is not done with CLI11, because ctest's options differ between its versions, and some of
// them, such as -SP and -LE, would be read as groups of one-letter flags.
CommandLine parse_command_line(const os::Strings& words, const os::Variables& environment) {
  CommandLine line{.may_be_parallel = environment.contains("CTEST_PARALLEL_LEVEL")};
  bool runs_dashboard = false;
  for (std::size_t index = 1; index < words.size(); ++index) {
    const GivenOption option = take_option(words, index);
    note_meaning(option, line);
    note_support(option, line);
    if (is_among(option.name, dashboard_options)) runs_dashboard = true;
  }
  // CMake 4.4 then takes its ignore list and its default timeout from outside the build tree.
  if (runs_dashboard && !line.preset.empty()) {
    line.unknown_option = line.option_without_batches = "a dashboard step under --preset";
  }
  return line;
}

CommandLine read_command_line(pid_t ctest, const os::Path& source_folder) {
  os::Strings words = os::command_line_of(ctest);
  if (words.empty()) throw std::runtime_error("ctest's command line cannot be read");
  return parse_with_preset(std::move(words), source_folder);
}

CommandLine parse_with_preset(os::Strings words, const os::Path& source_folder) {
  const os::Variables environment = os::all_variables();
  const std::string preset = parse_command_line(words, environment).preset;
  if (!preset.empty()) {
    // They come first, because the command line overrides a preset.
    const os::Strings options = options_of_preset(source_folder, preset);
    words.insert(words.begin() + 1, options.begin(), options.end());
  }
  return parse_command_line(words, environment);
}

}  // namespace gpuharness::ctest
