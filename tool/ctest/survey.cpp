#include "tool/ctest/survey.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <set>

#include "common/protocol/ctest_variables.hpp"
#include "tool/ctest/cmake_code.hpp"
#include "tool/support/process.hpp"

namespace gpuharness::ctest {
namespace {

/// The survey may run the project's own discovery, which has time limits of its own.
constexpr os::Seconds longest_survey{3600};

/// Splits `text` at each `separator`, and keeps empty pieces.
os::Strings pieces_between(std::string_view text, char separator) {
  os::Strings pieces(1);
  for (const char character : text) {
    if (character == separator) {
      pieces.emplace_back();
    } else {
      pieces.back() += character;
    }
  }
  return pieces;
}

Call parse_record(std::string_view record) {
  const os::Strings fields = pieces_between(record, '\x1f');
  constexpr std::size_t padded_count = 8;
  const std::size_t count = fields.size() < 3 ? 0 : os::to_unsigned(fields[1]).value_or(0);
  const std::size_t written = fields.size() - 2;
  if (count == 0 || (written != count && (written != padded_count || count > written)))
    throw std::runtime_error("a record of the survey is damaged");
  const auto arguments = fields.begin() + 2;
  return {fields[0], {arguments, arguments + static_cast<std::ptrdiff_t>(count)}};
}

/// Does with the recorded calls what CTest would do.
class SurveyBuilder {
 public:
  void apply(const Call& call) {
    if (call.command == "add_test") add_test(call.arguments);
    if (call.command == "set_tests_properties") set_properties(call.arguments);
    if (call.command == "discover_tests") note_dependencies(call.arguments);
    if (call.command == "note") note(call.arguments);
  }

  Survey finish() && {
    std::erase_if(tests_, [&](const SurveyedTest& test) { return ignored_.contains(test.name); });
    for (SurveyedTest& test : tests_) {
      test.is_depended_on = depended_on_.contains(test.name);
      test.shares_name = positions_[test.name].size() > 1;
    }
    return std::move(tests_);
  }

 private:
  void add_test(const os::Strings& words) {
    if (words.size() < 2) throw std::runtime_error("a test has no command");
    auto [program, is_new] = real_paths_.try_emplace(words[1]);
    if (is_new) program->second = real_path_of(words[1]);
    positions_[words[0]].push_back(tests_.size());
    tests_.push_back({.name = words[0],
                      .command = {words.begin() + 1, words.end()},
                      .program = program->second,
                      .batch_size = batch_size_,
                      .discovery = discovery_});
  }

  /// The properties go to every test of such a name that has been added so far.
  void set_properties(const os::Strings& words) {
    note_dependencies(words);
    const auto test_count =
        static_cast<std::size_t>(std::ranges::find(words, "PROPERTIES") - words.begin());
    for (std::size_t test = 0; test < test_count; ++test) {
      for (const std::size_t position : positions_[words[test]]) {
        for (std::size_t value = test_count + 2; value < words.size(); value += 2) {
          tests_[position].properties.push_back({words[value - 1], words[value]});
        }
      }
    }
  }

  void note_dependencies(const os::Strings& words) {
    for (std::size_t value = 1; value < words.size(); ++value) {
      if (words[value - 1] != "DEPENDS") continue;
      for (const auto& test : items_of_cmake_list(words[value])) depended_on_.insert(test);
    }
  }

  void note(const os::Strings& words) {
    if (words[0] == "batch_size") {
      batch_size_ = os::to_unsigned(words.at(1)).value_or(std::numeric_limits<std::size_t>::max());
      ++discovery_;
    }
    if (words[0] == "included") tests_.at(tests_.size() - 1).matches_include = true;
    if (words[0] == "excluded") tests_.at(tests_.size() - 1).matches_exclude = true;
    if (words[0] == "ignored") ignored_.insert(words.at(1));
  }

  Survey tests_;
  std::map<std::string, std::vector<std::size_t>> positions_;
  std::map<std::string, std::string> real_paths_;
  std::set<std::string> depended_on_;
  std::set<std::string> ignored_;
  std::size_t batch_size_ = 0;
  std::size_t discovery_ = 0;
};

}  // namespace

Survey parse_survey(std::string_view records) {
  SurveyBuilder builder;
  for (const auto& record : os::split(records, "\x1e")) builder.apply(parse_record(record));
  return std::move(builder).finish();
}

std::optional<Survey> run_survey(pid_t ctest, const ProjectFolders& folders,
                                 const CommandLine& command_line,
                                 const std::vector<Program>& programs) try {
  // The second ctest starts in a folder of its own. There it writes none of the project's logs, and
  // runs none of the commands that CTestCustom.cmake asks for before and after the tests.
  const os::ScratchDir scratch;
  const os::Path records = scratch.path() / "records";
  CmakeVariables variables{
      {"CTEST_CONFIGURATION_TYPE", os::env(protocol::ctest_config_variable).value_or("")},
      {"_gpuharness_survey_file", records},
      {"_gpuharness_notes", scratch.path()},
      {"_gpuharness_include", command_line.include},
      {"_gpuharness_exclude", command_line.exclude}};
  for (const Program& program : programs) variables["_gpuharness_is_wrapped_" + program.path] = "1";
  os::write_file(scratch.path() / "CTestTestfile.cmake",
                 code_of(variables) + code_of(Call{"subdirs", {folders.tested}}) +
                     "get_property(records GLOBAL PROPERTY _gpuharness_survey)\n"
                     "file(WRITE \"${_gpuharness_survey_file}\" \"${records}\")\n");

  const auto path = std::filesystem::read_symlink("/proc/" + std::to_string(ctest) + "/exe");
  const auto exit =
      support::run_logged({path, {path, "-N"}, scratch.path()}, "/dev/null", longest_survey);
  if (!exit || !exit->ok()) return std::nullopt;
  return parse_survey(os::read_file(records, std::numeric_limits<std::int32_t>::max()));
} catch (const std::exception&) {
  return std::nullopt;
}

}  // namespace gpuharness::ctest
