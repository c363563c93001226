#include "common/debuginfo/line_map.hpp"

#include <algorithm>
#include <map>

#include "common/os/file.hpp"
#include "common/os/library_code.hpp"

namespace gpuharness::debuginfo {

LineMap::LineMap(const LineSequence& sequence) {
  constexpr std::size_t deepest_inlining = 200;
  // A unit lists all of its files for each function, and one file may have several spellings.
  std::vector<std::uint32_t> file_positions(sequence.files.size());
  std::vector<bool> is_users_file{false};
  const auto position_of_file = [&](std::uint64_t number) {
    std::uint32_t& position = file_positions[number - 1];
    if (position != 0) return position;
    const std::string path = os::Path(sequence.files[number - 1]).lexically_normal();
    position = std::find(files_.begin(), files_.end(), path) - files_.begin();
    if (position < files_.size()) return position;
    files_.push_back(path);
    is_users_file.push_back(!os::is_library_header(path));
    return position;
  };
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> line_positions;
  const auto position_of_line = [&](const LineRow& row) {
    const Line line{position_of_file(row.file), row.line};
    const auto [known, is_new] =
        line_positions.try_emplace({line.file, line.number}, lines_.size());
    if (is_new) lines_.push_back(line);
    return known->second;
  };

  const auto& rows = sequence.rows;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    // Of the rows that share an address, only the last describes an instruction.
    if (rows[index].address == (index + 1 < rows.size() ? rows[index + 1].address : sequence.end))
      continue;
    Stretch& stretch = stretches_.emplace_back(Stretch{.offset = rows[index].address});
    std::size_t depth = 0;
    for (std::uint64_t number = index + 1; number != 0 && depth++ < deepest_inlining;
         number = rows[number - 1].caller) {
      if (rows[number - 1].line == 0) continue;
      const std::uint32_t line = position_of_line(rows[number - 1]);
      if (std::find(stretch.lines.begin(), stretch.lines.end(), line) == stretch.lines.end())
        stretch.lines.push_back(line);
      if (!is_users_file[lines_[line].file]) continue;
      if (stretch.owner == 0) stretch.owner = line;
      stretch.caller = line;
    }
    if (stretch.lines.empty()) stretch.lines.push_back(0);
    if (stretch.owner == 0) stretch.owner = stretch.caller = stretch.lines[0];
  }
}

const LineMap::Stretch& LineMap::at(std::uint64_t offset) const {
  return *std::prev(
      std::partition_point(stretches_.begin(), stretches_.end(),
                           [&](const Stretch& each) { return each.offset <= offset; }));
}

}  // namespace gpuharness::debuginfo
