#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "harness/trace/scope.hpp"

namespace gpuharness::analysis {

/// A fact about a case, with a place and a remedy. Empty and zero mean that it does not apply.
struct Finding {
  std::string rule;
  std::string message;
  std::string kernel;
  std::uint64_t bytes = 0;
  std::string file;
  std::uint32_t line = 0;
};

std::vector<Finding> find_problems(const trace::Scope& scope, const trace::Names& names);

}  // namespace gpuharness::analysis
