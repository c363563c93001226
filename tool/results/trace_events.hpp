#pragma once

#include <charconv>
#include <map>
#include <memory>

#include "common/os/text.hpp"
#include "tool/analysis/timeline.hpp"
#include "tool/results/trace_file.hpp"

namespace gpuharness::results {

/// Writes the events of a Chrome trace, one on each line, which is how the report page reads a
/// large trace. It must keep up with millions of launches, so it appends text by hand and does not
/// use the JSON library. All times are nanoseconds from the start of the scope.
class TraceEvents {
 public:
  /// The process and thread ids by which the format identifies a row.
  struct Row {
    std::uint32_t pid;
    std::uint32_t tid;
  };

  struct Span {
    Row row;
    std::uint64_t start;
    std::uint64_t end;
  };

  /// The values of the format's "ph" member.
  enum class Phase : char {
    slice = 'X',
    instant = 'i',
    counter = 'C',
    arrow_start = 's',
    arrow_end = 'f',
    metadata = 'M',
  };

  static constexpr std::uint32_t host_pid = 1;

  TraceEvents(const journal::Names& names, const std::string& program, const os::Path& scratch);

  /// Gives the row of a track. Rows are named only by finish(), when all labels have arrived.
  Row row_of(analysis::Track track);

  /// All further rows and events are those of a child process, until this is called again.
  void begin_child(const std::string& title) { child_titles_.push_back(title); }

  // Each of these writes a whole event. `more_args` is JSON text with further members for the
  // event's "args", each followed by a comma.
  void add_call(const Span& span, const journal::Call& call, std::string_view more_args = {});
  /// `launch_number` is 0 if it is not known.
  void add_work(const Span& span, const journal::DeviceWork& work, std::uint64_t launch_number,
                std::string_view more_args = {});
  void add_launch_without_record(const Span& span, const journal::Launch& launch,
                                 std::string_view more_args = {});
  void add_arrow(const Span& from, const Span& to);

  /// Starts an event. The caller then put()s its other members and the closing brace.
  void begin(Phase phase, std::string_view category, std::string_view quoted_name, Row row,
             std::uint64_t ns);
  /// Starts a slice and opens its "args", so the caller has two braces to close.
  void begin_slice(const Span& span, std::string_view category, std::string_view quoted_name);
  /// Appends texts, characters, unsigned numbers and dimensions as they are.
  void put(const auto&... pieces) { (append(pieces), ...); }

  /// Gives a text of the journal as a JSON string. Each text is escaped only once.
  const std::string& quoted(journal::TextId id);

  /// Closes the list of events. `other_data` is a JSON object that describes the whole trace.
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

  const std::string& quoted_kernel(journal::TextId id);
  void begin_kernel(const Span& span, const auto& record, std::string_view more_args);
  void put_launch_number(std::uint64_t number);
  void add_name(std::string_view quoted_kind, Row row, const std::string& name);
  void name_rows();
  /// Each process has correlation ids of its own, which the trace must keep apart.
  std::uint64_t unique(std::uint32_t correlation) const {
    return (child_titles_.size() << 32U) + correlation;
  }

  const journal::Names& names_;
  std::shared_ptr<TraceFile> file_;
  std::map<analysis::Track, Row> rows_;
  std::unordered_map<journal::TextId, std::string> quoted_texts_;
  std::unordered_map<journal::TextId, std::string> quoted_kernels_;
  os::Strings child_titles_;
  std::uint64_t arrow_count_ = 0;
};

}  // namespace gpuharness::results
