#include "tool/replay/non_finite_origin.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "common/protocol/non_finite_write.hpp"
#include "common/protocol/packing.hpp"

namespace gpuharness::replay {
namespace {

using protocol::NonFiniteWrite;
using WritesByLaunch = std::map<std::uint64_t, NonFiniteWrite>;

/// `words` must be in lower case.
void note_non_finite_words(const os::Strings& words, RejectedValue& rejected) {
  for (const std::string& word : words) {
    const bool is_either = word == "isfinite";
    if (is_either || word == "nan" || word == "isnan") rejected.shows_nan = true;
    if (is_either || word == "inf" || word == "isinf") rejected.shows_infinity = true;
  }
}

os::Strings lower_case_words(std::string_view text) {
  return os::split(os::lower(text), " \t\r\n()[]{}<>,.:;=!+-'\"");
}

class NonFiniteWriteLog {
 public:
  NonFiniteWriteLog(const Snapshots& snapshots, const journal::Names& names) {
    for (const journal::MemorySnapshot& snapshot : snapshots) {
      const std::string& packed = names.text(snapshot.non_finite);
      if (packed.empty()) continue;
      for (auto& write : protocol::unpack<protocol::NonFiniteWrites>(packed))
        by_kind_[write.kind].emplace(snapshot.launch, std::move(write));
    }
  }

  NonFiniteOrigin first_nan() {
    if (nans_.empty()) return {};
    const auto& [launch, write] = *nans_.begin();
    if (const auto given = earlier_nans_.find(launch); given != earlier_nans_.end()) {
      const NonFiniteWrite& earlier = given->second;
      return origin_at(
          earlier.input.writer, earlier,
          fmt::format("wrote a NaN that launch {} was given as {}", launch, earlier.place));
    }
    NonFiniteOrigin origin =
        origin_at(launch, write, "wrote a NaN to " + write.place + input_text(write));
    if (!nan_bits_.empty() && nan_bits_.begin()->first < launch) {
      origin.remark = fmt::format("launch {} {}", nan_bits_.begin()->first,
                                  nan_bits_text(nan_bits_.begin()->second));
    }
    return origin;
  }

  NonFiniteOrigin first_nan_bits() {
    if (nan_bits_.empty()) return {};
    const auto& [launch, write] = *nan_bits_.begin();
    return origin_at(launch, write, nan_bits_text(write));
  }

  NonFiniteOrigin rejected_infinity(const RejectedValue& rejected) {
    auto last = infinities_.upper_bound(rejected.writer.value_or(rejected.launches_before));
    if (last == infinities_.begin()) return {};
    const std::uint64_t last_launch = (--last)->first;
    // The traced writer is not seen if it stored an infinity over another.
    const bool is_at_rejected_index =
        rejected.element == static_cast<std::uint64_t>(last->second.element);
    if (last_launch != rejected.writer.value_or(last_launch) && !is_at_rejected_index) return {};
    const std::uint64_t launch = start_of_chain(last_launch);
    const NonFiniteWrite& write = infinities_.at(launch);
    std::string text = "wrote an infinity to " + write.place + input_text(write);
    if (launch != last_launch) {
      text += fmt::format(
          "; each launch that was given it wrote one at the same index, up to launch {}",
          last_launch);
    }
    return origin_at(launch, write, text + "; the failed assertion shows an infinity");
  }

  /// Why the NaN of `launch` may have nothing to do with the failure, if it may.
  std::string doubt_about_nan(std::uint64_t launch, const RejectedValue& rejected) const {
    if (!rejected.shows_nan) return "the failed assertion shows no NaN, so this may be unrelated";
    if (!rejected.writer) return "the rejected value was not traced, so this may be unrelated";
    const std::uint64_t writer = *rejected.writer;
    if (writer == launch || kept_nans_.contains(writer) || earlier_nans_.contains(writer))
      return "";
    if (writer == 0) return "no launch wrote the rejected value, so this may be unrelated";
    return fmt::format(
        "launch {} wrote the rejected value, and this NaN was not seen to lead to it, so it may be "
        "unrelated",
        writer);
  }

  bool has_infinities() const { return !infinities_.empty(); }

 private:
  static NonFiniteOrigin origin_at(std::uint64_t launch, const NonFiniteWrite& write,
                                   std::string text) {
    NonFiniteOrigin origin{launch, std::move(text)};
    if (write.element >= 0) origin.element = write.element;
    return origin;
  }

  static std::string nan_bits_text(const NonFiniteWrite& write) {
    return "wrote bits to " + write.place +
           " that are a NaN if that buffer holds floating-point numbers";
  }

  /// Goes back for as long as a launch was given an infinity at the index where it wrote one.
  std::uint64_t start_of_chain(std::uint64_t launch) const {
    while (true) {
      const NonFiniteWrite::Input& input = infinities_.at(launch).input;
      if (!input.has_same_index || input.writer >= launch || !infinities_.contains(input.writer))
        return launch;
      launch = input.writer;
    }
  }

  std::string input_text(const NonFiniteWrite& write) const {
    const NonFiniteWrite::Input& input = write.input;
    if (input.place.empty()) return "";
    if (input.is_nan) return "; before it, " + input.place + " already held a NaN";
    std::string text = "; before it, " + input.place + " held an infinity";
    if (!infinities_.contains(input.writer)) return text;
    text += fmt::format(", and launch {} was the last to write infinities there", input.writer);
    const std::uint64_t start = start_of_chain(input.writer);
    return start == input.writer ? text : text + fmt::format(", which go back to launch {}", start);
  }

  std::map<NonFiniteWrite::Kind, WritesByLaunch> by_kind_;
  const WritesByLaunch& nans_ = by_kind_[NonFiniteWrite::Kind::nan];
  const WritesByLaunch& earlier_nans_ = by_kind_[NonFiniteWrite::Kind::earlier_nan];
  const WritesByLaunch& kept_nans_ = by_kind_[NonFiniteWrite::Kind::kept_nan];
  const WritesByLaunch& infinities_ = by_kind_[NonFiniteWrite::Kind::infinity];
  const WritesByLaunch& nan_bits_ = by_kind_[NonFiniteWrite::Kind::nan_bits];
};

}  // namespace

RejectedValue rejected_value(const results::Result& result) {
  RejectedValue rejected;
  if (!result.failures.empty()) rejected.launches_before = result.failures.back().launches_before;
  for (const analysis::Finding& finding : result.findings) {
    if (finding.rule != "wrong-value" && finding.rule != "never-written") continue;
    // The message begins as in "Expected 1, got NaN: element 7 ..." or "The left side was inf".
    const os::Strings words =
        lower_case_words(finding.message.substr(0, finding.message.find(": ")));
    for (std::size_t i = 1; i < words.size(); ++i) {
      if (words[i - 1] == "got" || words[i - 1] == "was")
        note_non_finite_words({words[i]}, rejected);
    }
    rejected.writer = finding.rule == "wrong-value" ? finding.launch : 0;
    rejected.element = finding.element;
    if (rejected.shows_nan || rejected.shows_infinity) break;
  }
  if (rejected.writer) return rejected;
  for (const auto& failure : result.failures)
    note_non_finite_words(lower_case_words(failure.message), rejected);
  return rejected;
}

NonFiniteOrigin find_non_finite_origin(const Snapshots& snapshots, const journal::Names& names,
                                       const RejectedValue& rejected) {
  NonFiniteWriteLog log(snapshots, names);
  NonFiniteOrigin origin;
  if (rejected.shows_infinity && !rejected.shows_nan) origin = log.rejected_infinity(rejected);
  const auto take_nan = [&](NonFiniteOrigin nan) {
    origin = std::move(nan);
    if (origin.launch != 0) origin.doubt = log.doubt_about_nan(origin.launch, rejected);
  };
  if (origin.launch == 0) take_nan(log.first_nan());
  if (origin.launch == 0 && rejected.shows_infinity) origin = log.rejected_infinity(rejected);
  if (origin.launch == 0 && rejected.shows_nan) take_nan(log.first_nan_bits());
  if (origin.launch == 0) {
    origin.remark = log.has_infinities() ? "no launch was seen to write a NaN"
                                         : "no launch was seen to write a NaN or an infinity";
  }
  return origin;
}

}  // namespace gpuharness::replay
