#include "tool/support/path_map.hpp"

#include <algorithm>

namespace gpuharness::support {
namespace {

bool separates_paths(char c) { return std::string_view("=:;, \n\"'").find(c) != std::string::npos; }

bool begins_with_folder(std::string_view text, const std::string& folder) {
  if (!text.starts_with(folder)) return false;
  text.remove_prefix(folder.size());
  return text.empty() || text[0] == '/' || (text[0] != ' ' && separates_paths(text[0]));
}

}  // namespace

void PathMap::add(std::string from, std::string to) {
  while (from.ends_with('/')) from.pop_back();
  if (!from.starts_with('/') || to.empty()) return;
  const auto is_shallower = [&](const Move& move) { return move.from.size() < from.size(); };
  const auto place = std::find_if(moves_.begin(), moves_.end(), is_shallower);
  moves_.insert(place, {std::move(from), std::move(to)});
}

std::string PathMap::applied_to(std::string_view text) const {
  std::string result;
  for (bool may_begin = true; !text.empty();) {
    const auto fits = [&](const Move& move) { return begins_with_folder(text, move.from); };
    const auto move = may_begin ? std::find_if(moves_.begin(), moves_.end(), fits) : moves_.end();
    if (move != moves_.end()) {
      result += move->to;
      text.remove_prefix(move->from.size());
      may_begin = false;
    } else {
      may_begin = separates_paths(text[0]);
      result += text[0];
      text.remove_prefix(1);
    }
  }
  return result;
}

}  // namespace gpuharness::support
