// What the suites of 40 cases share, whatever their framework.
#pragma once

#include <unistd.h>

#include <cstdlib>
#include <string_view>

#include "tests/subjects/device.hpp"

/// The case with this number launches as many kernels. The third then does what SUBJECT_THIRD says.
/// Returns whether the case's assertion is to hold.
inline bool run_numbered_case(int number) {
  for (int i = 0; i < number; ++i) device::mark(number);
  const char* chosen = std::getenv("SUBJECT_THIRD");
  const std::string_view trouble = number == 3 && chosen != nullptr ? chosen : "";
  if (trouble == "fault") device::fault();
  if (trouble == "abort") std::abort();
  if (trouble == "sleep") sleep(60);
  if (trouble == "refused") device::launch_too_large();
  if (trouble.substr(0, 2) == "$ ") return std::system(chosen + 2) == 0;
  return trouble != "assert";
}
