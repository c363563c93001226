#pragma once

#include <string_view>

#include "common/journal/scope.hpp"
#include "common/journal/writer.hpp"

/// Where CUPTI's records go: to the journal when profiling, and to each region that an assertion
/// has open. With no region open it adds one relaxed load to the journal's cost.
namespace gpuharness::capture::sink {

struct Region {
  std::uint32_t after_call = 0;  ///< Records that older calls caused are not its own.
  journal::Scope scope;
  journal::Names names;
};

void use_journal();
void add(Region& region);
void remove(Region& region);

bool has_regions();
bool wanted();

journal::TextId intern(std::string_view text);
inline journal::TextId intern(const char* text) {
  return intern(std::string_view(text != nullptr ? text : ""));
}
std::uint64_t next_launch_number();
void enter_call(const journal::Call& call);
void leave_call(std::uint64_t end, std::uint16_t result);

void append_bytes(journal::Tag tag, journal::ScopeId in, std::uint32_t correlation,
                  std::string_view record);

template <class Record>
void append(const Record& record, journal::ScopeId in = journal::scope()) {
  std::uint32_t correlation = 0;
  if constexpr (requires { record.correlation; }) correlation = record.correlation;
  append_bytes(Record::tag, in, correlation,
               {reinterpret_cast<const char*>(&record), sizeof record});
}

}  // namespace gpuharness::capture::sink
