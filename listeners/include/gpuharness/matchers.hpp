// gMock matchers on what the GPU did. The program must link gMock.
//
//   EXPECT_THAT(gpuharness::capture([&] { sort(v, stream); }),
//               AllOf(Launches("radix", AtMost(4)), NoSync(), NoAllocation(),
//               OnlyOnStream(stream)));
#pragma once

#include <gmock/gmock.h>

#include <array>
#include <functional>
#include <gpuharness/capture.hpp>
#include <sstream>
#include <string>

struct CUstream_st;

namespace gpuharness {
namespace detail {

/// Every matcher selects some events with `picks`, and then asks `accepts` about their number,
/// their total size and the region as a whole. A failure lists the selected events with their
/// source lines.
struct RegionMatcher {
  using is_gtest_matcher = void;

  std::string description;
  std::function<bool(const Event&)> picks;
  std::function<bool(int count, std::size_t bytes, const Captured&)> accepts;

  void DescribeTo(std::ostream* out) const { *out << description; }
  void DescribeNegationTo(std::ostream* out) const { *out << "not (" << description << ")"; }

  bool MatchAndExplain(const Captured& captured, std::ostream* out) const {
    if (captured.problem() != nullptr) {
      if (out != nullptr) *out << "because " << captured.problem();
      return false;
    }
    constexpr int most_listed = 10;
    int count = 0;
    std::size_t bytes = 0;
    std::ostringstream list;
    for (const Event& event : captured) {
      if (!picks(event)) continue;
      bytes += event.bytes;
      if (++count > most_listed || out == nullptr) continue;
      list << "\n    " << event.name;
      if (event.bytes > 0) list << " of " << event.bytes << " bytes";
      if (event.stream != 0) list << " on stream " << event.stream;
      list << " at " << place_of(event.stack);
    }
    if (out != nullptr)
      *out << "which has " << count << (count > 0 ? ":" : "") << list.str()
           << (count > most_listed ? "\n    ..." : "");
    return accepts(count, bytes, captured);
  }
};

template <class Direction>
std::string name_of(Direction direction) {
  return std::array<const char*, 4>{"", " HtoD", " DtoH", " DtoD"}.at(
      static_cast<std::size_t>(direction));
}

inline auto of_kind(EventKind kind, std::string part = {}) {
  return [kind, part = std::move(part)](const Event& event) {
    return event.kind == kind && std::string(event.name).find(part) != std::string::npos;
  };
}

}  // namespace detail

inline namespace v1 {

using CaptureMatcher = testing::Matcher<const Captured&>;

/// A number, or one of gMock's AtMost, AtLeast, Between, Exactly and AnyNumber.
class Count {
 public:
  Count(int exactly) : times_(testing::Exactly(exactly)) {}
  Count(testing::Cardinality times) : times_(std::move(times)) {}

  CaptureMatcher of(const std::string& what,
                    std::function<bool(const detail::Event&)> picks) const {
    std::ostringstream text;
    times_.DescribeTo(&text);  // Such as "called at most twice".
    const std::string how =
        text.str() == "never called" ? "never" : text.str().substr(text.str().find(' ') + 1);
    return detail::RegionMatcher{what + " " + how, std::move(picks),
                                 [times = times_](int count, std::size_t, const Captured&) {
                                   return times.IsSatisfiedByCallCount(count);
                                 }};
  }

 private:
  testing::Cardinality times_;
};

/// Counts the kernels whose demangled name contains `name`, those of graph replays included.
inline CaptureMatcher Launches(const std::string& name, const Count& count = testing::AtLeast(1)) {
  return count.of(name.empty() ? "launches a kernel" : "launches \"" + name + "\"",
                  detail::of_kind(detail::EventKind::launch, name));
}
inline CaptureMatcher Launches(const Count& count) { return Launches("", count); }
inline CaptureMatcher Launches(int count) { return Launches("", count); }

/// Counts the calls that make the host wait: explicit ones, blocking copies to or from the host,
/// and cudaFree.
inline CaptureMatcher Syncs(const Count& count) {
  return count.of("synchronises", detail::of_kind(detail::EventKind::sync));
}
inline CaptureMatcher NoSync() { return Syncs(0); }

enum class Direction { any, host_to_device, device_to_host, device_to_device };

inline CaptureMatcher Copies(Direction direction, const Count& count = testing::AtLeast(1)) {
  return count.of("copies" + detail::name_of(direction),
                  detail::of_kind(detail::EventKind::copy, detail::name_of(direction)));
}
inline CaptureMatcher NoCopy() { return Copies(Direction::any, 0); }

/// Matches the total size of the copies in that direction.
inline CaptureMatcher CopiedBytes(Direction direction, const testing::Matcher<std::size_t>& size) {
  return detail::RegionMatcher{
      "copies" + detail::name_of(direction) + " a number of bytes that " +
          testing::DescribeMatcher<std::size_t>(size),
      detail::of_kind(detail::EventKind::copy, detail::name_of(direction)),
      [size](int, std::size_t bytes, const Captured&) { return size.Matches(bytes); }};
}

/// Counts the allocations of device, managed and pinned memory, stream-ordered ones included.
inline CaptureMatcher Allocations(const Count& count) {
  return count.of("allocates", detail::of_kind(detail::EventKind::allocation));
}
inline CaptureMatcher NoAllocation() { return Allocations(0); }

/// Matches the most device and managed memory, in bytes, that the region's own allocations held at
/// once.
inline CaptureMatcher PeakMemory(const testing::Matcher<std::size_t>& size) {
  return detail::RegionMatcher{
      "has a peak of device memory that " + testing::DescribeMatcher<std::size_t>(size),
      detail::of_kind(detail::EventKind::allocation),
      [size](int, std::size_t, const Captured& captured) {
        return size.Matches(captured.peak_bytes());
      }};
}

/// Every kernel, copy and memset is on `stream`, which must still exist. Null is the legacy stream;
/// for the other default stream pass cudaStreamPerThread.
inline CaptureMatcher OnlyOnStream(CUstream_st* stream) {
  // The stream's number is looked up when matching, because CUPTI may not be running yet.
  const auto strays = [stream](const detail::Event& event) {
    unsigned number = 0;
    return event.stream != 0 &&
           (!detail::number_of_stream(stream, &number) || number != event.stream);
  };
  return detail::RegionMatcher{"has no work on other streams than the given one", strays,
                               [](int count, std::size_t, const Captured&) { return count == 0; }};
}

}  // namespace v1
}  // namespace gpuharness
