#include "harness/meters/meters.hpp"

#include <unistd.h>

#include "harness/meters/counter_reader.hpp"
#include "harness/meters/line_counter.hpp"

namespace gpuharness::meters {

void add_meter(intercept::ProcessState& process, capture::Capture& capture, settings::Detail detail,
               const os::Strings& launches) {
  if (detail == settings::Detail::lines) process.chain.add<LineCounter>(process, capture);
  if (detail == settings::Detail::counters)
    process.chain.add<CounterReader>(process, capture, launches);
}

void report_unavailable(intercept::ProcessState& process, const std::string& text) {
  process.journal.notice(journal::NoticeKind::unavailable, text);
  os::say(STDERR_FILENO, text);
}

}  // namespace gpuharness::meters
