#include "listeners/gtest/case_picker.hpp"

#include <span>

namespace gpuharness::listeners {

void CasePicker::replay(const protocol::CaseRef& target) {
  target_ = target;
  before_first_ = !target.first_case.empty();
}

void CasePicker::resume(protocol::Resume resume) {
  resume_ = std::move(resume);
  for (const auto& outcome : resume_.cases) settled_[outcome.name] = &outcome;
  if (!resume_.outside_cases.parts.empty()) settled_[""] = &resume_.outside_cases;
}

bool CasePicker::is_replay_target(const std::string& name) const {
  return target_ && name == target_->name &&
         static_cast<std::uint32_t>(iteration_) == target_->iteration;
}

const protocol::CaseResult* CasePicker::settled(const std::string& name) const {
  if (iteration_ > 0) return nullptr;
  if (const auto found = settled_.find(name); found != settled_.end()) return found->second;
  for (const auto& suite : resume_.suites) {
    if (name.starts_with(suite.name + ".")) return &suite;
  }
  return nullptr;
}

bool CasePicker::wants(const std::string& name) {
  if (before_first_) before_first_ = name != target_->first_case && !is_replay_target(name);
  if (before_first_ || past_target_ || (!only_.empty() && name != only_)) return false;
  past_target_ = is_replay_target(name);
  return !resume_.summary_only && settled(name) == nullptr;
}

const detail::Outcome* CasePicker::recall(const std::string& name) {
  const protocol::CaseResult* outcome = settled(name);
  if (outcome == nullptr) return nullptr;
  parts_.clear();
  properties_.clear();
  for (const auto& part : outcome->parts) {
    parts_.push_back({static_cast<int>(part.type), part.file.empty() ? nullptr : part.file.c_str(),
                      part.line, part.message.c_str()});
  }
  for (const auto& text : outcome->properties) properties_.push_back(text.c_str());
  properties_.push_back(nullptr);
  recalled_ = {parts_.data(), static_cast<int>(parts_.size()), properties_.data(),
               outcome->start_ms, outcome->elapsed_ms};
  return &recalled_;
}

protocol::CaseResult copy_of(const std::string& name, const detail::Outcome& outcome) {
  protocol::CaseResult copy{
      .name = name, .start_ms = outcome.start_ms, .elapsed_ms = outcome.elapsed_ms};
  for (const auto& part : std::span(outcome.parts, outcome.part_count)) {
    copy.parts.push_back({static_cast<protocol::ResultPart::Type>(part.type),
                          part.file != nullptr ? part.file : "", part.line, part.message});
  }
  for (const auto* const* text = outcome.properties; *text != nullptr; ++text) {
    copy.properties.emplace_back(*text);
  }
  return copy;
}

}  // namespace gpuharness::listeners
