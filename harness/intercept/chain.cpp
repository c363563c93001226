#include "harness/intercept/chain.hpp"

#include "harness/intercept/driver.hpp"

namespace gpuharness::intercept {

unsigned Chain::groups() const {
  unsigned groups = 0;
  for (const auto& link : links_) groups |= link->groups();
  return groups;
}

bool Chain::is_bypassed() const {
  return stopped_.load(std::memory_order_relaxed) || InternalCalls::active();
}

template <class Call>
CUresult Chain::pass_on(CUresult (Interceptor::*handler)(const Call&, Next), const Call& call,
                        Next driver, std::size_t position) {
  if (position == links_.size()) return driver();
  const auto rest_of_chain = [&] { return pass_on(handler, call, driver, position + 1); };
  return (*links_[position].*handler)(call, rest_of_chain);
}

CUresult Chain::launch(LaunchCall call, Next driver) {
  if (is_bypassed() || stream_captures_.includes(call.stream)) return driver();
  const LaunchNumbering::InProgress numbered(numbering_);
  call.number = numbered.number();
  return pass_on(&Interceptor::launch, call, driver);
}

CUresult Chain::allocate(const AllocationCall& call, Next driver) {
  return is_bypassed() ? driver() : pass_on(&Interceptor::allocate, call, driver);
}

CUresult Chain::upload_graph(const UploadGraphCall& call, Next driver) {
  return is_bypassed() ? driver() : pass_on(&Interceptor::upload_graph, call, driver);
}

CUresult Chain::reserve(const ReserveCall& call, Next driver) {
  return is_bypassed() ? driver() : pass_on(&Interceptor::reserve, call, driver);
}

CUresult Chain::release(const ReleaseCall& call, Next driver) {
  return is_bypassed() ? driver() : pass_on(&Interceptor::release, call, driver);
}

CUresult Chain::transfer(const TransferCall& call, Next driver) {
  if (is_bypassed() || stream_captures_.includes(call.stream)) return driver();
  return pass_on(&Interceptor::transfer, call, driver);
}

CUresult Chain::copy(const CopyCall& call, Next driver) {
  if (is_bypassed() || stream_captures_.includes(call.stream)) return driver();
  return pass_on(&Interceptor::copy, call, driver);
}

CUresult Chain::wait(const WaitCall& call, Next driver) {
  return is_bypassed() ? driver() : pass_on(&Interceptor::wait, call, driver);
}

CUresult Chain::destroy_context(const DestroyContextCall& call, Next driver) {
  return is_bypassed() ? driver() : pass_on(&Interceptor::destroy_context, call, driver);
}

void Chain::begin_case(const std::string& name, bool is_replay_target) {
  for (const auto& link : links_) link->begin_case(name, is_replay_target);
}

void Chain::end_case() {
  for (const auto& link : links_) link->end_case();
}

void Chain::note_failure(const FailedAssertion& failure) {
  for (const auto& link : links_) link->note_failure(failure);
}

}  // namespace gpuharness::intercept
