#include "tool/supervisor/benchmark_list.hpp"

#include <fcntl.h>

#include <utility>

namespace gpuharness::supervisor {

BenchmarkList::BenchmarkList(support::Command command, const frameworks::TwoPassCommands& commands,
                             os::Seconds time_limit)
    : command_(std::move(command)), commands_(commands), time_limit_(time_limit) {}

os::Strings BenchmarkList::list(const os::Strings& arguments) const {
  constexpr std::size_t longest_list = 64 << 20;
  const os::Fd nowhere = os::open_file("/dev/null", O_WRONLY);
  const os::Path log = scratch_.path() / "listing";
  support::Command listing = command_;
  listing.errors = nowhere.get();
  listing.argv = commands_.for_listing(arguments);
  support::run_logged(listing, log, time_limit_);
  return os::split(os::read_tail(log, longest_list), "\n");
}

os::Strings BenchmarkList::names_without(const std::set<std::string>& left_out) const {
  os::Strings names = names_;
  std::erase_if(names, [&](const std::string& name) { return left_out.contains(name); });
  return names;
}

std::optional<os::Strings> BenchmarkList::selecting(const os::Strings& arguments,
                                                    const os::Strings& names) {
  if (auto listed = commands_.with_cases_among(arguments, names, {})) return listed;
  if (!all_names_) {
    all_names_ = list(commands_.with_all_cases(command_.argv));
    // A listing that was cut short would let in benchmarks that the user has not selected.
    if (all_names_->size() < names_.size()) all_names_->clear();
  }
  return commands_.with_cases_among(arguments, names, *all_names_);
}

os::Strings BenchmarkList::benchmarks_without(const std::set<std::string>& left_out) {
  if (!names_without(left_out).empty()) drop_programs_own_lines();
  return names_without(left_out);
}

void BenchmarkList::drop_programs_own_lines() {
  if (std::exchange(own_lines_are_dropped_, true)) return;
  const os::Strings own = list(commands_.with_cases(command_.argv, {"(no benchmark)"}));
  // A program that sets its own filter lists the same benchmarks again.
  if (own.size() < names_.size()) names_ = names_without({own.begin(), own.end()});
}

}  // namespace gpuharness::supervisor
