#include "tool/report/html_payload.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <span>
#include <utility>

#include "tool/report/html_measurements.hpp"
#include "tool/report/page_commands.hpp"
#include "tool/results/gzip.hpp"
#include "tool/results/json_model.hpp"
#include "tool/results/trace_reader.hpp"
#include "tool/support/progress_meter.hpp"
#include "tool/support/thread_pool.hpp"

namespace gpuharness::report {
namespace {

/// Gives a pair of name and label for each kernel.
results::Json kernel_labels_json(const results::Result& result) {
  const os::Strings names = result.kernel_names();
  const analysis::KernelLabels labels(names);
  results::Json pairs = results::Json::array();
  for (const std::string& name : std::set(names.begin(), names.end())) {
    pairs.push_back(std::array{name, labels.of(name)});
  }
  return pairs;
}

/// page/model.js describes this object as Details.
std::string details_text(const results::Attempt& attempt, os::Strings& why_no_lines) {
  results::Json json = results::roomy_object();
  add_commands(attempt, json);
  json["folder"] = attempt.folder.native();
  json["is_setup"] = attempt.result.is_setup;
  json["has_device_records"] = !analysis::lacks_device_records(attempt.result.capture);
  json["labels"] = kernel_labels_json(attempt.result);
  try {
    json["costly"] = costly_lines_json(attempt);
  } catch (const std::runtime_error& error) {
    json["costly"] = results::Json::array();
    why_no_lines.emplace_back(error.what());
  }
  json["result"] = results::result_to_json(attempt.result);
  return results::json_text(json);
}

std::string base64(std::string_view bytes) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  // Three bytes give four digits of six bits. A shorter group at the end is padded.
  const std::size_t padding = (3 - bytes.size() % 3) % 3;
  std::string text((bytes.size() + padding) / 3 * 4, '\0');
  char* next = text.data();
  const auto byte_at = [&](std::size_t at) -> std::uint32_t {
    return at < bytes.size() ? static_cast<std::uint8_t>(bytes[at]) : 0;
  };
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    const std::uint32_t group = byte_at(at) << 16U | byte_at(at + 1) << 8U | byte_at(at + 2);
    const std::array four{digits[group >> 18U], digits[group >> 12U & 63U],
                          digits[group >> 6U & 63U], digits[group & 63U]};
    next = std::copy(four.begin(), four.end(), next);
  }
  std::fill(next - padding, next, '=');
  return text;
}

}  // namespace

std::string Payload::Entry::missing_trace_note() const {
  return trace_did_not_fit ? "it did not fit into the page (--max-mb)" : why_no_trace;
}

Payload::Payload(const Attempts& attempts, std::uint64_t trace_budget, const os::TextSink& write)
    : write_(write) {
  constexpr std::size_t attempts_in_shared_block = 64;
  std::vector<Block> blocks;
  std::size_t shared_block = 0;
  entries_.reserve(attempts.size());
  for (const auto* attempt : attempts) {
    if (entries_.size() % attempts_in_shared_block == 0) {
      shared_block = blocks.size();
      blocks.push_back({.number = shared_block});
    }
    blocks[shared_block].attempts.push_back(attempt);
    entries_.try_emplace(attempt);
    plan_trace(*attempt, shared_block, trace_budget, blocks);
  }
  block_count_ = blocks.size();

  // Only so many blocks are in memory at a time.
  constexpr std::size_t blocks_in_round = 64;
  support::ProgressMeter meter("packing traces", blocks.size());
  for (std::span rest(blocks); !rest.empty();) {
    const std::span round = rest.first(std::min(rest.size(), blocks_in_round));
    rest = rest.subspan(round.size());
    support::for_each_index(round.size(), [&](std::size_t index) {
      fill_block(round[index]);
      meter.advance();
    });
    for (Block& block : round) {
      write_block(block.number, std::exchange(block.gzipped, {}));
      std::ranges::move(block.why_no_lines, std::back_inserter(why_no_lines_));
    }
  }
}

/// Chooses the block for a trace from the size of its file, and charges it to the budget.
void Payload::plan_trace(const results::CompactAttempt& attempt, std::size_t shared_block,
                         std::uint64_t& trace_budget, std::vector<Block>& blocks) {
  constexpr std::uint64_t largest_shared_trace = 64 << 10;
  Entry& entry = entries_.at(&attempt);
  const auto [folder, result] = attempt.expand();
  if (result.trace.empty()) return;
  const os::Path file = folder / result.trace;
  std::error_code error;
  // In results from another machine, a link could pull any local file into the page.
  if (!is_regular_file(symlink_status(file, error))) {
    entry.why_no_trace = "cannot read " + file.string() + ": it is missing, or not a plain file";
    return;
  }
  // Base64 adds a third. A plain trace shrinks to about a fifth with gzip and base64 together.
  const std::uint64_t bytes = file_size(file, error);
  const bool gzipped = file.extension() == ".gz";
  const std::uint64_t bytes_in_page = gzipped ? bytes / 3 * 4 : bytes / 5;
  if (bytes_in_page > trace_budget) {
    entry.trace_did_not_fit = true;
    return;
  }
  trace_budget -= bytes_in_page;
  if (gzipped || bytes > largest_shared_trace) {
    entry.trace = Location{.block = blocks.size()};
    blocks.push_back({.number = blocks.size(), .attempts = {&attempt}, .is_single_trace = true});
  } else {
    entry.trace = Location{.block = shared_block};
  }
}

/// Blocks are filled in parallel. Two blocks may belong to one attempt, so each writes only those
/// members of the entry that describe its own content.
void Payload::fill_block(Block& block) {
  std::string content;
  for (const auto* compact : block.attempts) {
    Entry& entry = entries_.at(compact);
    const results::Attempt attempt = compact->expand();
    if (!block.is_single_trace) {
      const std::string details = details_text(attempt, block.why_no_lines);
      entry.details = {block.number, content.size(), details.size()};
      content += details;
    }
    if (!entry.trace || entry.trace->block != block.number) continue;
    try {
      std::string trace = results::read_trace_file(attempt.folder / attempt.result.trace);
      const bool already_gzipped = block.is_single_trace && trace.starts_with("\x1f\x8b");
      if (already_gzipped) {
        block.gzipped = std::move(trace);
        return;
      }
      entry.trace->offset = content.size();
      entry.trace->size = trace.size();
      content += trace;
    } catch (const std::exception& error) {
      entry.why_no_trace = error.what();
    }
  }
  block.gzipped = results::gzip(content);
}

Payload::Location Payload::add_block(std::string_view text) {
  write_block(block_count_, results::gzip(text));
  return {block_count_++, 0, text.size()};
}

os::Strings Payload::problems() const {
  os::Strings messages = why_no_lines_;
  std::size_t too_large = 0;
  for (const auto& [attempt, entry] : entries_) {
    if (entry.trace_did_not_fit) ++too_large;
    if (!entry.why_no_trace.empty()) messages.push_back(entry.why_no_trace);
  }
  std::sort(messages.begin(), messages.end());
  if (too_large > 0) {
    messages.push_back(os::counted(too_large, "trace", "traces") +
                       " did not fit into the page (--max-mb)");
  }
  return messages;
}

void Payload::write_block(std::size_t number, std::string_view gzipped) const {
  write_(R"(<script type="text/plain" id="block-)" + std::to_string(number) + R"(">)");
  write_(base64(gzipped));
  write_("</script>\n");
}

}  // namespace gpuharness::report
