#include "tool/results/launch_places.hpp"

#include <algorithm>

namespace gpuharness::results {

void place_launch(analysis::LaunchNote& launch, const os::Stack& stack,
                  const std::string& case_file) {
  const os::Frame* caller = os::caller_in(stack);
  if (caller == nullptr || caller->line == 0) return;
  launch.file = caller->file;
  launch.line = caller->line;
  // The framework has the path that the compiler was given, and addr2line gives a full one.
  const os::Path case_file_name = os::Path(case_file).filename();
  const os::Frame* const end = stack.data() + stack.size();
  const os::Frame* in_case = std::find_if(caller, end, [&](const os::Frame& frame) {
    return frame.line != 0 && os::Path(frame.file).filename() == case_file_name;
  });
  if (in_case != end && in_case != caller) {
    launch.called_from = in_case->file + ":" + std::to_string(in_case->line);
  }
}

void LaunchPlaces::add_to(Result& result, const journal::Names& names) {
  constexpr os::Seconds most_time{10};
  if (!result.went_wrong() || time_taken_ > most_time) return;
  std::set<journal::TextId> ids;
  for (const auto& launch : result.last_launches) ids.insert(launch.stack);
  const os::Stopwatch watch;
  stacks_.resolve(ids, names);
  time_taken_ += watch.elapsed();
  for (auto& launch : result.last_launches) {
    place_launch(launch, stacks_.resolved(launch.stack), result.file);
  }
}

}  // namespace gpuharness::results
