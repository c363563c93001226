#include "tool/results/line_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/os/library_code.hpp"
#include "tool/results/json.hpp"
#include "tool/results/source_file.hpp"

namespace gpuharness::results {
namespace {

using analysis::Place;

/// Each case of a process names the same few files.
const os::Strings& cached_source_lines(const std::string& file) {
  thread_local std::map<std::string, os::Strings> sources;
  const auto [known, is_new] = sources.try_emplace(file);
  if (is_new && !os::is_library_header(file)) known->second = source_lines(file);
  return known->second;
}

void add_line_texts(analysis::LineProfile& profile) {
  std::vector<const os::Strings*> sources;
  for (const std::string& file : profile.files) sources.push_back(&cached_source_lines(file));
  for (const auto& function : profile.functions) {
    for (const auto& [place, caller, counts] : function.lines) {
      const os::Strings& source = *sources[place.file];
      if (counts.instructions > 0 && place.line != 0 && place.line <= source.size())
        profile.texts.try_emplace(place, os::trim(source[place.line - 1]));
    }
  }
}

/// A suite of templates has thousands of rows for each case, which the JSON library is slow to
/// make.
std::string counted_function_text(const analysis::CountedFunction& function) {
  os::Strings rows;
  std::vector<std::uint64_t> numbers;
  for (const auto& [place, caller, counts] : function.lines) {
    numbers = {place.file, place.line, caller.file, caller.line};
    for (const auto& field : journal::count_fields) numbers.push_back(counts.*field.member);
    while (numbers.size() > 2 && numbers.back() == 0) numbers.pop_back();
    rows.push_back(fmt::format("[{}]", fmt::join(numbers, ",")));
  }
  return fmt::format(
      R"({{"symbol":{},"code_hash":{},"is_kernel":{},"file":{},"line":{},"rows":[{}]}})",
      json_string(function.symbol), function.code_hash, function.is_kernel, function.declared.file,
      function.declared.line, fmt::join(rows, ","));
}

os::Strings line_file_columns() {
  os::Strings columns{"file", "line", "caller_file", "caller_line"};
  for (const auto& field : journal::count_fields) columns.emplace_back(field.name);
  return columns;
}

std::string line_file_text(const analysis::LineProfile& profile) {
  Json head;
  head["format"] = lines_format;
  head["architecture"] = profile.architecture;
  head["columns"] = line_file_columns();
  head["files"] = profile.files;
  head["texts"] = Json::array();
  for (const auto& [place, text] : profile.texts)
    head["texts"].push_back({place.file, place.line, text});
  os::Strings functions;
  for (const auto& function : profile.functions)
    functions.push_back(counted_function_text(function));
  std::string text = json_text(head);
  text.pop_back();
  return text + ",\n\"functions\":[\n" + os::join(functions, ",\n") + "\n]}\n";
}

std::uint64_t count_in(const Json& json) {
  if (!json.is_number_unsigned()) throw std::runtime_error("a count is not a whole number");
  return json.get<std::uint64_t>();
}

Place place_in(const analysis::LineProfile& profile, std::uint64_t file, std::uint64_t line) {
  if (file >= profile.files.size() || line > UINT32_MAX)
    throw std::runtime_error("it names a line that is in none of its files");
  return {static_cast<std::uint32_t>(file), static_cast<std::uint32_t>(line)};
}

analysis::CountedLine read_line_row(const Json& row, const analysis::LineProfile& profile) {
  std::size_t column = 0;
  const auto next = [&] { return column < row.size() ? count_in(row.at(column++)) : 0; };
  analysis::CountedLine line;
  for (Place* place : {&line.place, &line.caller}) {
    const std::uint64_t file = next();
    *place = place_in(profile, file, next());
  }
  for (const auto& field : journal::count_fields) line.counts.*field.member = next();
  return line;
}

analysis::LineProfile line_profile_from(const Json& json) {
  const auto stored = json.value("columns", os::Strings());
  const os::Strings known = line_file_columns();
  const auto [own, theirs] =
      std::mismatch(known.begin(), known.end(), stored.begin(), stored.end());
  if (own != known.end() && theirs != stored.end())
    throw std::runtime_error("it has another column in place of " + *own);
  analysis::LineProfile profile{static_cast<unsigned>(count_in(json.at("architecture"))),
                                json.at("files").get<os::Strings>()};
  for (const Json& text : json.at("texts"))
    text.at(2).get_to(profile.texts[place_in(profile, count_in(text.at(0)), count_in(text.at(1)))]);
  os::Strings symbols;
  for (const Json& each : json.at("functions")) {
    symbols.push_back(each.at("symbol").get<std::string>());
    auto& function = profile.functions.emplace_back(analysis::CountedFunction{
        .symbol = symbols.back(),
        .code_hash = count_in(each.at("code_hash")),
        .is_kernel = each.at("is_kernel").get<bool>(),
        .declared = place_in(profile, count_in(each.at("file")), count_in(each.at("line")))});
    for (const Json& row : each.at("rows")) function.lines.push_back(read_line_row(row, profile));
  }
  os::Strings names = os::demangle_all(symbols);
  for (std::size_t i = 0; i < names.size(); ++i) profile.functions[i].name = std::move(names[i]);
  return profile;
}

}  // namespace

void save_lines(Attempt& attempt, analysis::LineProfile& profile) {
  add_line_texts(profile);
  attempt.save_file(lines_file_name, line_file_text(profile));
}

bool has_lines(const Result& result) {
  const os::Strings& files = result.saved_files;
  return std::find(files.begin(), files.end(), lines_file_name) != files.end();
}

std::optional<analysis::LineProfile> read_lines(const Attempt& attempt) {
  if (!has_lines(attempt.result)) return std::nullopt;
  analysis::LineProfile profile;
  read_json_file(attempt.folder / lines_file_name, lines_format,
                 [&](const Json& json) { profile = line_profile_from(json); });
  return profile;
}

}  // namespace gpuharness::results
