#include "tool/results/catalogue.hpp"

#include <map>
#include <set>

#include "tool/results/current_run.hpp"
#include "tool/results/recovery.hpp"

namespace gpuharness::results {
namespace {

constexpr int deepest_folder = 12;

/// The attempts' folders, by the artifact folder that they are in.
using Roots = std::map<os::Path, std::set<std::string>>;

void find_attempts(const os::Path& folder, int depth, Roots& roots) {
  if (AttemptName::parse(folder.filename()) || result_in(folder)) {
    roots[folder.parent_path().parent_path().parent_path()].insert(folder);
    return;
  }
  if (depth == deepest_folder) return;
  auto below = folders_in(folder);
  if (std::count(below.begin(), below.end(), folder / ".running") > 0) {
    recover(folder);
    below = folders_in(folder);
  }
  // A build tree may hold any amount else, such as another project's samples.
  if (std::count(below.begin(), below.end(), folder / default_root) > 0)
    below = {folder / default_root};
  for (const auto& each : below) {
    const bool followed = depth == 0 || !is_symlink(each);
    if (followed && !each.filename().native().starts_with('.'))
      find_attempts(each, depth + 1, roots);
  }
}

/// What tells `root` from the others: its path from where they part.
std::string label_of(const os::Path& root, const Roots& roots) {
  if (roots.size() < 2) return {};
  const os::Path& first = roots.begin()->first;
  const os::Path& last = roots.rbegin()->first;
  const auto parting = std::mismatch(first.begin(), first.end(), last.begin(), last.end()).first;
  os::Path label;
  for (auto part = std::next(root.begin(), std::distance(first.begin(), parting));
       part != root.end(); ++part) {
    if (*part != default_root || label.empty()) label /= *part;
  }
  return label.empty() ? root.filename() : label;
}

void add_cases(std::vector<Attempt> attempts, const std::string& label, Catalogue& catalogue) {
  if (attempts.empty()) return;
  const std::string newest_job = attempts.back().result.origin.job;
  std::map<std::tuple<std::string, std::string, std::string>, Case> cases;
  for (auto& attempt : attempts) {
    const settings::Origin& origin = attempt.result.origin;
    std::string place = label;
    if (origin.ranks > 0)
      place += (label.empty() ? "rank " : ", rank ") + std::to_string(origin.rank);
    const std::string program = os::Path(attempt.result.invocation.program).filename();
    Case& each = cases[{program, attempt.result.ref.name, place}];
    if (!each.attempts.empty() && each.attempts[0].result.origin.job != origin.job) {
      catalogue.outdated += std::exchange(each.attempts, {}).size();
    }
    each.program = program;
    each.name = attempt.result.ref.name;
    each.place = place;
    each.earlier_run = origin.job != newest_job && origin.ranks + origin.shards == 0;
    each.attempts.push_back(std::move(attempt));
  }
  for (auto& [key, each] : cases) catalogue.cases.push_back(std::move(each));
}

}  // namespace

const Attempt& Case::shown() const {
  const auto wrong = std::find_if(attempts.rbegin(), attempts.rend(),
                                  [](const Attempt& each) { return each.result.went_wrong(); });
  return wrong != attempts.rend() ? *wrong : attempts.back();
}

bool Case::flaky() const {
  return result().went_wrong() && !result().is_setup &&
         std::any_of(attempts.begin(), attempts.end(), [](const Attempt& each) {
           return each.result.status == journal::Status::passed;
         });
}

std::string Case::title() const { return place.empty() ? name : name + " (" + place + ")"; }

Catalogue read_catalogue(const std::vector<os::Path>& folders, const std::string& job) {
  Roots roots;
  for (const auto& folder : folders) {
    std::error_code error;
    const os::Path real = canonical(folder, error);
    if (error || !is_directory(real))
      throw std::runtime_error(folder.string() + " is not a folder");
    find_attempts(real, 0, roots);
  }
  Catalogue catalogue;
  for (const auto& [root, attempts] : roots) {
    CurrentRun run = read_current_run({attempts.begin(), attempts.end()}, job);
    catalogue.outdated += run.outdated;
    catalogue.problems.insert(catalogue.problems.end(), run.problems.begin(), run.problems.end());
    add_cases(std::move(run.attempts), label_of(root, roots), catalogue);
  }
  std::sort(catalogue.cases.begin(), catalogue.cases.end(), [](const Case& a, const Case& b) {
    return std::forward_as_tuple(!a.result().went_wrong(), a.flaky(), a.program, a.name, a.place) <
           std::forward_as_tuple(!b.result().went_wrong(), b.flaky(), b.program, b.name, b.place);
  });
  return catalogue;
}

}  // namespace gpuharness::results
