#pragma once

#include <charconv>
#include <memory>
#include <set>

#include "tool/analysis/timeline.hpp"
#include "tool/results/trace_file.hpp"

namespace gpuharness::results {

/// Writes Chrome trace events, one on each line. It has to keep up with a storm of launches, so it
/// appends text by hand. Times are nanoseconds from the start of the scope.
class TraceEvents {
 public:
  struct Place {
    std::uint32_t pid;
    std::uint32_t tid;

    auto operator<=>(const Place&) const = default;
  };

  struct Span {
    Place place;
    std::uint64_t start;
    std::uint64_t end;
  };

  static constexpr std::uint32_t host_pid = 1;

  TraceEvents(const journal::Names& names, const std::string& program, const os::Path& scratch);

  /// Where a track's slices go. It is described in the trace at the end, when all names are known.
  Place place_of(const analysis::Track& track);

  /// `more` is further arguments, each followed by a comma. A launch number of 0 is not known.
  void call(const Span& span, const journal::Call& call, std::string_view more = {});
  void work(const Span& span, const journal::DeviceWork& work, std::uint64_t launch,
            std::string_view more = {});
  /// A launch with no device record.
  void bare_launch(const Span& span, const journal::Launch& launch, std::string_view more = {});
  void arrow(const Span& from, const Span& to);

  /// These start an event; the caller puts its other members and the closing braces.
  void begin(char phase, std::string_view category, std::string_view quoted_name, Place place,
             std::uint64_t ns);
  void begin_slice(const Span& span, std::string_view category, std::string_view quoted_name);

  void put(const auto&... pieces) { (append(pieces), ...); }

  const std::string& quoted(journal::TextId id, bool is_kernel = false);

  /// Closes the list of events, with `other_data` as the trace's own description.
  std::shared_ptr<TraceFile> finish(std::string_view other_data);

 private:
  void append(std::string_view text) { file_->append(text); }
  void append(char c) { file_->append({&c, 1}); }
  void append(const journal::Dim3& size) { put('[', size[0], ',', size[1], ',', size[2], ']'); }
  template <std::unsigned_integral Number>
  void append(Number number) {
    std::array<char, 20> digits;
    file_->append({digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr});
  }
  void append_microseconds(std::uint64_t ns);
  void begin_kernel(const Span& span, const auto& record, std::string_view more);
  void describe_tracks();

  const journal::Names& names_;
  std::shared_ptr<TraceFile> file_;
  std::map<std::tuple<bool, std::uint32_t, std::uint32_t, std::uint32_t>, Place> tracks_;
  std::unordered_map<journal::TextId, std::string> texts_;
  std::unordered_map<journal::TextId, std::string> kernel_names_;
  std::uint64_t arrows_ = 0;
};

}  // namespace gpuharness::results
