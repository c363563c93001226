#pragma once

#include "common/journal/writer.hpp"
#include "harness/intercept/bounded_calls.hpp"
#include "harness/intercept/chain.hpp"
#include "harness/intercept/contexts.hpp"
#include "harness/intercept/faults.hpp"

namespace gpuharness::intercept {

/// What capture, shaking and the debug hooks share within one test process. listeners::Session owns
/// the one that a program uses. Making one touches neither the CUDA driver nor any global state.
struct ProcessState {
  journal::Writer journal;
  LaunchNumbering launches;
  StreamCaptures stream_captures;
  Faults faults{journal};
  Contexts contexts{journal, stream_captures};
  BoundedCalls bounded_calls;
  Chain chain{stream_captures, launches};
};

}  // namespace gpuharness::intercept
