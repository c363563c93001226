#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gpuharness::support {

/// Says where the folders of a recorded run are now, and rewrites the paths in a text to match.
class PathMap {
 public:
  struct Move {
    std::string from;
    std::string to;
  };

  /// Does nothing unless `from` is an absolute path below the root, and `to` is not empty. A folder
  /// that has stayed may be added too, so that it does not move with a folder around it.
  void add(std::string from, std::string to);

  /// The deepest folder comes first.
  const std::vector<Move>& moves() const { return moves_; }

  /// Rewrites each path that begins with a moved folder. A path begins at the start of `text` or
  /// after a separator, as in "--data=/a" and "/a:/b".
  std::string applied_to(std::string_view text) const;

 private:
  std::vector<Move> moves_;
};

}  // namespace gpuharness::support
