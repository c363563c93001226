#include "harness/meters/meters.hpp"

#include "harness/meters/counter_reader.hpp"
#include "harness/meters/line_counter.hpp"

namespace gpuharness::meters {

void add_meter(intercept::ProcessState& process, capture::Capture& capture, settings::Detail detail,
               const os::Strings& launches) {
  if (detail == settings::Detail::lines) process.chain.add<LineCounter>(process, capture);
  if (detail == settings::Detail::counters)
    process.chain.add<CounterReader>(process, capture, launches);
}

}  // namespace gpuharness::meters
