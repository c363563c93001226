#pragma once

#include <map>
#include <utility>
#include <vector>

#include "debughooks/values/program_memory.hpp"

namespace gpuharness::debughooks {

/// Makes the changes of an experiment, each at its step. A change that would not fit into its
/// buffer in this replay is cut short.
class Alterations : public StepObserver {
 public:
  Alterations(const ProgramMemory& memory, const protocol::pass::TraceValue& request);

  void before(const Step& step) override { apply(trace::Alteration::When::before_step, step); }
  void after(const Step& step) override { apply(trace::Alteration::When::after_step, step); }

 private:
  void apply(trace::Alteration::When when, const Step& step) const;

  ProgramMemory memory_;
  values::Noise noise_;
  std::map<std::pair<trace::Alteration::When, std::uint64_t>, std::vector<trace::Alteration>> due_;
};

}  // namespace gpuharness::debughooks
