#include "tool/results/catalogue.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <tuple>

#include "tool/analysis/variants.hpp"
#include "tool/results/attempt_name.hpp"
#include "tool/results/current_run.hpp"
#include "tool/results/recovery.hpp"
#include "tool/support/thread_pool.hpp"

namespace gpuharness::results {
namespace {

/// The folders of attempts, by the artifact folder that they are in.
using AttemptsByRoot = std::map<os::Path, os::Strings>;

/// Searches `folder` and the folders below it. On the way it makes the results that killed
/// supervisors left unmade.
void search_for_attempts(const os::Path& folder, int depth, AttemptsByRoot& found) {
  constexpr int deepest_folder = 12;
  if (AttemptName::parse(folder.filename()) || result_in(folder)) {
    const os::Path root = folder.parent_path().parent_path().parent_path();
    found[root].push_back(folder);
    return;
  }
  if (depth == deepest_folder) return;

  auto children = folders_in(folder);
  const auto has_child = [&](const char* name) {
    return std::find(children.begin(), children.end(), folder / name) != children.end();
  };
  if (has_child(".running")) {
    recover(folder);
    children = folders_in(folder);
  }
  // The rest of a build tree may be huge, and may hold another project's sample results.
  if (has_child(default_root)) children = {folder / default_root};
  for (const auto& child : children) {
    const bool is_hidden = child.filename().native().starts_with('.');
    const bool is_nested_link = depth > 0 && is_symlink(child);
    if (!is_hidden && !is_nested_link) search_for_attempts(child, depth + 1, found);
  }
}

/// Names one of several artifact folders by the part of its path that they do not all share.
std::string root_label(const os::Path& root, const AttemptsByRoot& all) {
  if (all.size() < 2) return {};
  // The paths are sorted, so what the first and the last share is what all of them share.
  const os::Path& first = all.begin()->first;
  const os::Path& last = all.rbegin()->first;
  const auto shared_end = std::mismatch(first.begin(), first.end(), last.begin(), last.end()).first;
  const auto shared_parts = std::distance(first.begin(), shared_end);

  os::Path label;
  for (auto part = std::next(root.begin(), shared_parts); part != root.end(); ++part) {
    if (*part != default_root || label.empty()) label /= *part;
  }
  return label.empty() ? root.filename() : label;
}

std::string place_of_case(const std::string& label, const settings::Origin& origin) {
  if (origin.ranks == 0) return label;
  const std::string rank = "rank " + std::to_string(origin.rank);
  return label.empty() ? rank : label + ", " + rank;
}

/// Groups the attempts with one id, which come oldest first, into a case for each place.
void add_cases_of_id(std::span<Case> attempts, const std::string& label,
                     const std::string& newest_job, Catalogue& catalogue) {
  std::vector<settings::Origin> origins;
  // Each CTest test may give the program another environment, so the attempts of different tests
  // are not repetitions of each other.
  std::set<std::string> tests;
  for (const Case& each : attempts) {
    const settings::Origin& origin = origins.emplace_back(each.shown().result().origin);
    if (!origin.ctest_test.empty() && !each.shown().is_setup()) tests.insert(origin.ctest_test);
  }

  std::map<std::string, std::pair<Case*, std::string>> case_and_job_by_place;
  for (std::size_t i = 0; i < attempts.size(); ++i) {
    const settings::Origin& origin = origins[i];
    std::string place = place_of_case(label, origin);
    // A later command by hand knows no test, and is listed apart from all of them.
    if (tests.size() > 1 && !origin.ctest_test.empty())
      place += (place.empty() ? "" : ", ") + origin.ctest_test;
    auto& [entry, job] = case_and_job_by_place[place];
    if (entry != nullptr && job == origin.job) {
      entry->attempts.push_back(std::move(attempts[i].attempts[0]));
      attempts[i].attempts.clear();
    } else {
      // Two different commands may both have run the case, and then only the later one counts.
      if (entry != nullptr) catalogue.outdated += std::exchange(entry->attempts, {}).size();
      entry = &attempts[i];
      entry->place = place;
      job = origin.job;
    }
    // The ranks or shards of one run may each have a job of their own.
    const bool is_split = origin.ranks > 0 || origin.shards > 0;
    entry->earlier_run = origin.job != newest_job && !is_split;
  }
}

/// Groups the current attempts of one artifact folder, which come oldest first, into cases. Each
/// attempt begins as a case, and the cases that have given theirs to another are then removed.
void add_catalogue_cases(std::vector<CompactAttempt> attempts, const std::string& label,
                         Catalogue& catalogue) {
  if (attempts.empty()) return;
  const std::string newest_job = attempts.back().result().origin.job;
  std::vector<Case>& cases = catalogue.cases;
  const std::size_t first = cases.size();
  cases.resize(first + attempts.size());
  const std::span added = std::span(cases).subspan(first);
  support::for_each_index(added.size(), [&](std::size_t index) {
    added[index].id = attempts[index].result().case_id();
    added[index].attempts.push_back(std::move(attempts[index]));
  });
  std::ranges::stable_sort(added, {}, &Case::id);
  for (auto begin = added.begin(); begin != added.end();) {
    const auto end =
        std::find_if(begin, added.end(), [&](const Case& each) { return each.id != begin->id; });
    add_cases_of_id({begin, end}, label, newest_job, catalogue);
    begin = end;
  }
  const auto kept_end = std::remove_if(added.begin(), added.end(),
                                       [](const Case& each) { return each.attempts.empty(); });
  cases.resize(first + (kept_end - added.begin()));
}

/// `sources` numbers the artifact folder of each case.
void shorten_variants(std::vector<Case>& cases, const std::vector<std::size_t>& sources) {
  std::vector<analysis::RecordedCase> recorded;
  recorded.reserve(cases.size());
  for (std::size_t i = 0; i < cases.size(); ++i) recorded.push_back({&cases[i].id, sources[i]});
  analysis::shorten_variants(std::move(recorded));
  for (Case& entry : cases) {
    const std::string label = entry.id.label();
    if (!label.empty()) entry.place = entry.place.empty() ? label : label + ", " + entry.place;
  }
}

auto catalogue_order(const Case& entry) {
  return std::tuple<bool, bool, const analysis::CaseId&, const std::string&>(
      !entry.shown().went_wrong(), entry.flaky(), entry.id, entry.place);
}

}  // namespace

const CompactAttempt& Case::shown() const {
  const auto wrong = std::find_if(attempts.rbegin(), attempts.rend(),
                                  [](const auto& each) { return each.went_wrong(); });
  return wrong != attempts.rend() ? *wrong : attempts.back();
}

bool Case::flaky() const {
  if (!shown().went_wrong() || shown().is_setup()) return false;
  return std::any_of(attempts.begin(), attempts.end(),
                     [](const auto& each) { return each.status() == journal::Status::passed; });
}

std::string Case::title() const { return place.empty() ? id.name : id.name + " (" + place + ")"; }

Catalogue read_catalogue(const std::vector<os::Path>& folders, const std::string& job) {
  AttemptsByRoot found;
  for (const auto& folder : folders) {
    std::error_code error;
    const os::Path real = canonical(folder, error);
    if (error || !is_directory(real))
      throw std::runtime_error(folder.string() + " is not a folder");
    search_for_attempts(real, 0, found);
  }
  Catalogue catalogue;
  std::vector<std::size_t> sources;
  for (auto& [root, attempts] : found) {
    // One of the user's folders may lie within another.
    std::sort(attempts.begin(), attempts.end());
    attempts.erase(std::unique(attempts.begin(), attempts.end()), attempts.end());
    CurrentRun run = read_current_run(std::move(attempts), job);
    catalogue.outdated += run.outdated;
    catalogue.problems.insert(catalogue.problems.end(), run.problems.begin(), run.problems.end());
    add_catalogue_cases(std::move(run.attempts), root_label(root, found), catalogue);
    const std::size_t first_case_of_root = sources.size();
    sources.resize(catalogue.cases.size(), first_case_of_root);
  }
  shorten_variants(catalogue.cases, sources);
  std::sort(catalogue.cases.begin(), catalogue.cases.end(),
            [](const Case& a, const Case& b) { return catalogue_order(a) < catalogue_order(b); });
  return catalogue;
}

}  // namespace gpuharness::results
