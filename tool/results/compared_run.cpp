#include "tool/results/compared_run.hpp"

#include <algorithm>

#include "tool/results/measures.hpp"
#include "tool/support/thread_pool.hpp"

namespace gpuharness::results {
namespace {

/// An attempt that ended before it saw a GPU counts for the model of the others in its folder.
std::string gpu_models_in_case(const CompactAttempt& attempt, const Case& entry) {
  std::string models = gpu_models_of(attempt.result());
  for (const CompactAttempt& other : entry.attempts) {
    if (!models.empty()) break;
    models = gpu_models_of(other.result());
  }
  return models;
}

analysis::Measures measure_compact(const analysis::CaseId& id,
                                   const std::vector<const CompactAttempt*>& compact) {
  std::vector<Attempt> attempts;
  attempts.reserve(compact.size());
  for (const CompactAttempt* each : compact) attempts.push_back(each->expand());
  analysis::Measures measures = measure_case(attempts);
  if (!id.gpu.empty()) measures.gpu = id.gpu;
  return measures;
}

}  // namespace

ComparedRun::ComparedRun(const Catalogue& catalogue) : catalogue_(catalogue) {
  std::set<std::string> models;
  by_name_.reserve(catalogue.cases.size());
  for (const Case& entry : catalogue.cases) {
    by_name_.push_back(&entry);
    for (const CompactAttempt& attempt : entry.attempts) {
      const Result result = attempt.result();
      if (!result.gpus.empty()) models.insert(gpu_models_of(result));
      if (result.origin.ranks == 0) continue;
      names_with_rank_[&entry] =
          entry.id.name + " (rank " + std::to_string(result.origin.rank) + ")";
    }
  }
  std::ranges::stable_sort(by_name_, {}, [this](const Case* entry) { return name_of(entry); });
  if (models.size() > 1) find_cases_on_several_models();
}

void ComparedRun::find_cases_on_several_models() {
  std::map<analysis::CaseId, std::string> first_models;
  for (const Case* entry : by_name_) {
    const analysis::CaseId id = id_with_rank(*entry);
    if (!first_models.empty() && first_models.begin()->first.name != id.name) first_models.clear();
    std::string& first = first_models[id];
    for (const CompactAttempt& attempt : entry->attempts) {
      const std::string models = gpu_models_of(attempt.result());
      if (first.empty()) first = models;
      if (!models.empty() && models != first) on_several_models_.insert(id);
    }
  }
}

analysis::CaseName ComparedRun::name_of(const Case* entry) const {
  const auto ranked = names_with_rank_.find(entry);
  return {entry->id.program, ranked != names_with_rank_.end() ? ranked->second : entry->id.name};
}

analysis::CaseId ComparedRun::id_with_rank(const Case& entry) const {
  analysis::CaseId id = entry.id;
  id.name = name_of(&entry).second;
  return id;
}

analysis::CaseId ComparedRun::id_of(const Case& entry, const CompactAttempt& attempt) const {
  analysis::CaseId id = id_with_rank(entry);
  if (on_several_models_.contains(id)) id.gpu = gpu_models_in_case(attempt, entry);
  return id;
}

std::span<const Case* const> ComparedRun::cases_between(analysis::CaseName first,
                                                        analysis::CaseName last) const {
  const auto name = [this](const Case* entry) { return name_of(entry); };
  return {std::ranges::lower_bound(by_name_, first, {}, name),
          std::ranges::upper_bound(by_name_, last, {}, name)};
}

const CompactAttempt* ComparedRun::shown_attempt(const analysis::CaseId& id) const {
  for (const Case* entry : cases_between({id.program, id.name}, {id.program, id.name})) {
    if (entry->id.variant != id.variant) continue;
    if (id_of(*entry, entry->shown()) == id) return &entry->shown();
    for (auto each = entry->attempts.rbegin(); each != entry->attempts.rend(); ++each) {
      if (id_of(*entry, *each) == id) return &*each;
    }
  }
  return nullptr;
}

std::vector<const CompactAttempt*> ComparedRun::measured_attempts(
    const analysis::CaseId& id) const {
  std::vector<const CompactAttempt*> attempts;
  for (const Case* entry : cases_between({id.program, id.name}, {id.program, id.name})) {
    if (entry->id.variant != id.variant || entry->shown().is_setup()) continue;
    for (const CompactAttempt& attempt : entry->attempts) {
      if (id_of(*entry, attempt) == id) attempts.push_back(&attempt);
    }
  }
  return attempts;
}

bool ComparedRun::has_repeats(const analysis::CaseId& id) const {
  const auto attempts = measured_attempts(id);
  return attempts.size() > 1 || (!attempts.empty() && attempts[0]->is_benchmark());
}

analysis::Measures ComparedRun::measures_of(const analysis::CaseId& id) const {
  return measure_compact(id, measured_attempts(id));
}

std::set<analysis::CaseId> ComparedRun::failures_outside_cases() const {
  std::set<analysis::CaseId> failures;
  for (const Case& entry : catalogue_.cases) {
    const CompactAttempt& shown = entry.shown();
    if (shown.is_setup() && shown.went_wrong()) failures.insert(id_of(entry, shown));
  }
  return failures;
}

std::vector<analysis::CaseName> ComparedRun::names() const {
  std::vector<analysis::CaseName> names;
  names.reserve(by_name_.size());
  for (const Case* entry : by_name_) {
    if (!entry->shown().is_setup()) names.push_back(name_of(entry));
  }
  return names;
}

analysis::RunMeasures ComparedRun::measures(analysis::CaseName first,
                                            analysis::CaseName last) const {
  std::map<analysis::CaseId, std::vector<const CompactAttempt*>> attempts_by_case;
  for (const Case* entry : cases_between(first, last)) {
    if (entry->shown().is_setup()) continue;
    for (const CompactAttempt& attempt : entry->attempts)
      attempts_by_case[id_of(*entry, attempt)].push_back(&attempt);
  }
  analysis::RunMeasures part;
  std::vector<analysis::RunMeasures::iterator> cases;
  cases.reserve(attempts_by_case.size());
  for (const auto& [id, attempts] : attempts_by_case) cases.push_back(part.try_emplace(id).first);
  support::for_each_index(cases.size(), [&](std::size_t index) {
    auto& [id, of_case] = *cases[index];
    of_case = measure_compact(id, attempts_by_case.at(id));
  });
  return part;
}

}  // namespace gpuharness::results
