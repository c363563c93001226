#pragma once

#include <string>

#include "tool/report/ctest_tags.hpp"
#include "tool/results/judged_scope.hpp"

namespace gpuharness::supervisor {

/// What the supervisor prints about the scopes of a run, between the framework's own lines.
class Console {
 public:
  /// Ends the framework's unfinished line, if something is about to be said of the scope.
  static void begin_report(const results::JudgedScope& scope);

  /// Sends all further messages to standard error, because another program may read the standard
  /// output. programs_output() then gives the descriptor for test processes, and -1 before.
  void leave_output_to_program();
  int programs_output() const { return programs_output_.get(); }

  /// Prints a scope's findings and, if it went wrong, what is known of the cause.
  void report(const results::JudgedScope& scope);

  /// Prints the line with which the framework would have closed the case, had its process lived.
  static void close_case(const results::Result& result);

  /// Reports a problem with the recording itself. Only the first of a run is printed, because a
  /// full disk, for example, would otherwise be reported for every case.
  void report_problem_once(const std::string& message);

  /// In a dashboard run of CTest, hands it the files and totals of all cases. Call it once, at the
  /// end of the run.
  void print_ctest_tags() const;

 private:
  os::Fd programs_output_;
  report::CtestTags tags_;
  bool problem_reported_ = false;
};

}  // namespace gpuharness::supervisor
