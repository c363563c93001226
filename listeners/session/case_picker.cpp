#include "listeners/session/case_picker.hpp"

#include <span>

namespace gpuharness::listeners {

void CasePicker::replay(const protocol::CaseRef& target) {
  target_ = target;
  before_first_case_ = !target.first_case.empty();
}

void CasePicker::resume(protocol::Resume resume) {
  resume_ = std::move(resume);
  selected_at_first_ = {resume_.selected.begin(), resume_.selected.end()};
  for (const auto& result : resume_.cases) finished_[result.name] = &result;
  if (!resume_.outside_cases.parts.empty()) finished_[""] = &resume_.outside_cases;
}

bool CasePicker::is_replay_target(const std::string& name) const {
  return target_ && name == target_->name &&
         static_cast<std::uint32_t>(iteration_) == target_->iteration;
}

const std::string& CasePicker::first_name_of(const std::string& name) const {
  const auto found = first_names_.find(name);
  return found != first_names_.end() ? found->second : name;
}

void CasePicker::note_any_new_name(const std::string& name) {
  const std::size_t place = cases_asked_about_++;
  if (place >= resume_.selected.size() || selected_at_first_.contains(name)) return;
  const std::size_t bracket = name.find('[');
  const std::string& first = resume_.selected[place];
  if (bracket != std::string::npos && first.starts_with(name.substr(0, bracket + 1)))
    first_names_[name] = first;
}

const protocol::CaseResult* CasePicker::find_finished(const std::string& given) const {
  const std::string& name = first_name_of(given);
  if (iteration_ > 0) return nullptr;  // Only the interrupted iteration is partly done.
  if (const auto found = finished_.find(name); found != finished_.end()) return found->second;
  for (const auto& suite : resume_.suites) {
    if (protocol::is_in_suite(name, suite.name)) return &suite;
  }
  return nullptr;
}

bool CasePicker::wants(const std::string& name) {
  if (before_first_case_ && (name == target_->first_case || is_replay_target(name)))
    before_first_case_ = false;
  if (before_first_case_ || past_target_) return false;
  if (is_left_out_by_name(name)) return false;
  if (!only_these_.empty() && !only_these_.contains(name)) return false;
  past_target_ = is_replay_target(name);
  note_any_new_name(name);
  return !resume_.summary_only && find_finished(name) == nullptr;
}

const gpuharness_case_result* CasePicker::earlier_result(const std::string& name) {
  const protocol::CaseResult* finished = find_finished(name);
  if (finished == nullptr) return nullptr;
  parts_.clear();
  for (const auto& part : finished->parts) {
    // An unknown file is an empty text, because GoogleTest 1.18 crashes on a null pointer there.
    parts_.push_back(
        {static_cast<int>(part.type), part.file.c_str(), part.line, part.message.c_str()});
  }
  properties_.clear();
  for (const auto& text : finished->properties) properties_.push_back(text.c_str());
  properties_.push_back(nullptr);
  result_ = {parts_.data(), static_cast<int>(parts_.size()), properties_.data(), finished->start_ms,
             finished->elapsed_ms};
  return &result_;
}

protocol::CaseResult to_protocol(const std::string& name, const gpuharness_case_result& result) {
  protocol::CaseResult copy{
      .name = name, .start_ms = result.start_ms, .elapsed_ms = result.elapsed_ms};
  for (const auto& part : std::span(result.parts, result.part_count)) {
    copy.parts.push_back({static_cast<protocol::ResultPart::Type>(part.type),
                          part.file != nullptr ? part.file : "", part.line, part.message});
  }
  for (const auto* const* text = result.properties; *text != nullptr; ++text)
    copy.properties.emplace_back(*text);
  return copy;
}

}  // namespace gpuharness::listeners
