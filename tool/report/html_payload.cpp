#include "tool/report/html_payload.hpp"

#include <fmt/format.h>

#include "tool/report/terminal.hpp"
#include "tool/results/gzip.hpp"
#include "tool/support/meter.hpp"
#include "tool/support/parallel.hpp"

namespace gpuharness::report {
namespace {

constexpr std::size_t attempts_in_block = 64;
constexpr std::uint64_t large_trace_bytes = 64 << 10;
constexpr std::uint64_t largest_trace_file = 256 << 20;
constexpr std::uint64_t largest_unpacked_trace = 8ULL << 30;
constexpr const char* did_not_fit = "it did not fit into the page (--max-mb)";

/// Checks that it is a whole trace of ours. Parsing it would take longer than all the rest.
void check_trace(const os::Path& file, std::string_view head, std::string_view tail) {
  const std::string end = os::trim(tail);
  if (head.substr(0, 64).find(R"("displayTimeUnit")") == std::string_view::npos &&
      head.size() >= 20) {
    throw std::runtime_error("cannot read " + file.string() + ": it is not a gpuharness trace");
  }
  if (!tail.ends_with("}\n") && !tail.ends_with("}\r\n") && !end.ends_with("]}")) {
    throw std::runtime_error("cannot read " + file.string() + ": it is cut short");
  }
}

std::string read_trace(const os::Path& file) {
  std::string bytes = os::read_file(file, largest_trace_file);
  if (file.extension() != ".gz") {
    check_trace(
        file, bytes,
        std::string_view(bytes).substr(bytes.size() - std::min<std::size_t>(bytes.size(), 8)));
    return bytes;
  }
  std::string head;
  std::string tail;
  std::uint64_t size = 0;
  results::read_unpacked(file, [&](std::string_view piece) {
    if (head.empty()) check_trace(file, head = piece, "}\n");
    tail = tail.substr(tail.size() - std::min<std::size_t>(tail.size(), 8)).append(piece);
    size += piece.size();
    if (size > largest_unpacked_trace)
      throw std::runtime_error(file.string() + " unpacks to more than 8 GiB");
  });
  check_trace(file, head, tail);
  return bytes;
}

std::string details_of(const results::Attempt& attempt) {
  return fmt::format(R"({{"debug":{},"triage":{},"folder":{},"is_setup":{},"result":{}}})",
                     results::json_string(command_for("debug", attempt)),
                     results::json_string(command_for("triage", attempt)),
                     results::json_string(attempt.folder.native()), attempt.result.is_setup,
                     results::to_json(attempt.result, -1));
}

void append_base64(std::string_view bytes, std::string& text) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    const auto count = std::min<std::size_t>(bytes.size() - at, 3);
    std::uint32_t group = 0;
    for (std::size_t i = 0; i < 3; ++i)
      group = group << 8 | (i < count ? static_cast<std::uint8_t>(bytes[at + i]) : 0);
    for (std::size_t i = 0; i < 4; ++i)
      text += i <= count ? digits[group >> (18 - 6 * i) & 63] : '=';
  }
}

}  // namespace

Payload::Payload(const std::vector<const results::Attempt*>& attempts, std::uint64_t trace_budget) {
  plan(attempts, trace_budget);
  support::Meter meter("packing traces", blocks_.size());
  support::for_each_index(blocks_.size(), [&](std::size_t index) {
    fill(index);
    meter.advance();
  });
}

void Payload::plan(const std::vector<const results::Attempt*>& attempts,
                   std::uint64_t trace_budget) {
  std::size_t shared = 0;
  for (const auto* attempt : attempts) {
    if (entries_.size() % attempts_in_block == 0) {
      shared = blocks_.size();
      blocks_.emplace_back();
    }
    blocks_[shared].attempts.push_back(attempt);
    Entry& entry = entries_[attempt];
    if (attempt->result.trace.empty()) continue;
    const os::Path file = attempt->folder / attempt->result.trace;
    std::error_code error;
    // A link in a folder from elsewhere could draw any file of this machine into the page.
    if (!is_regular_file(symlink_status(file, error))) {
      entry.no_trace = "cannot read " + file.string() + ": it is missing, or not a plain file";
      continue;
    }
    const std::uint64_t bytes = file_size(file, error);
    const bool gzipped = file.extension() == ".gz";
    const std::uint64_t in_page = gzipped ? bytes / 3 * 4 : bytes / 5;
    if (in_page > trace_budget) {
      entry.no_trace = did_not_fit;
      continue;
    }
    trace_budget -= in_page;
    entry.trace = {gzipped || bytes > large_trace_bytes ? blocks_.size() : shared};
    if (entry.trace->block != shared) blocks_.push_back({{attempt}, true});
  }
}

void Payload::fill(std::size_t index) {
  Block& block = blocks_[index];
  std::string content;
  const auto add = [&](const std::string& bytes) {
    content += bytes;
    return Place{index, content.size() - bytes.size(), bytes.size()};
  };
  for (const auto* attempt : block.attempts) {
    Entry& entry = entries_.at(attempt);
    if (!block.is_one_trace) entry.details = add(details_of(*attempt));
    if (!entry.trace || entry.trace->block != index) continue;
    try {
      std::string trace = read_trace(attempt->folder / attempt->result.trace);
      if (block.is_one_trace && trace.starts_with("\x1f\x8b")) {
        block.packed = std::move(trace);
        return;
      }
      const Place place = add(trace);
      entry.trace->offset = place.offset;
      entry.trace->size = place.size;
    } catch (const std::exception& error) {
      entry.no_trace = error.what();
    }
  }
  block.packed = results::gzip(content);
}

os::Strings Payload::problems() const {
  os::Strings lines;
  std::size_t left_out = 0;
  for (const auto& [attempt, entry] : entries_) {
    if (entry.no_trace == did_not_fit) {
      ++left_out;
    } else if (!entry.no_trace.empty()) {
      lines.push_back(entry.no_trace);
    }
  }
  std::sort(lines.begin(), lines.end());
  if (left_out > 0)
    lines.push_back(os::counted(left_out, "trace", "traces") +
                    " did not fit into the page (--max-mb)");
  return lines;
}

void Payload::move_into(std::string& page) {
  for (std::size_t index = 0; index < blocks_.size(); ++index) {
    page += fmt::format(R"(<script type="text/plain" id="block-{}">)", index);
    append_base64(std::exchange(blocks_[index].packed, {}), page);
    page += "</script>\n";
  }
}

}  // namespace gpuharness::report
