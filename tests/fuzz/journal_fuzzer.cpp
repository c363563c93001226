// A libFuzzer target that takes a damaged journal through the pipeline to its artifacts and
// reports.
//
// Most of a journal is zeros, on which mutations would be wasted. An input is therefore one byte of
// options, and then the used part of each chunk, with `chunk_separator` between them.
#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <stdexcept>
#include <string_view>

#include "tool/report/terminal.hpp"
#include "tool/results/pipeline.hpp"

namespace gpuharness {
namespace {

constexpr std::string_view chunk_separator = "<chunk>";

void write_journal(const os::Path& path, std::string_view chunks) {
  const os::Fd file = os::open_file(path, O_WRONLY | O_CREAT);
  for (off_t offset = 0;; offset += journal::format::chunk_bytes) {
    const std::size_t end = chunks.find(chunk_separator);
    const std::string_view chunk = chunks.substr(0, end);
    if (pwrite(file.get(), chunk.data(), chunk.size(), offset) < 0) std::abort();
    if (end == std::string_view::npos) return;
    chunks.remove_prefix(end + chunk_separator.size());
  }
}

/// Whatever the journal held, its result must have been saved and must open again.
void check_artifacts(results::JudgedScope&& judged) {
  if (!judged.saved || !judged.write_error.empty()) throw std::logic_error(judged.write_error);
  report::failure_lines(judged.attempt, true, "");
  report::case_tables({judged.attempt.folder, results::read_result(judged.attempt.result_file())},
                      9);
}

void process_input(std::uint8_t options, std::string_view chunks) {
  using Fate = results::ProcessFate::Kind;
  constexpr std::array fates{Fate::exited, Fate::killed_after_fault, Fate::killed_as_hung,
                             Fate::killed_with_supervisor};
  // Records are streamed into the trace only in a scope far larger than an input.
  const bool stream_early = (options & 4U) != 0;

  const os::ScratchDir scratch;
  write_journal(scratch.path() / "journal", chunks);
  settings::Settings settings;
  settings.profile = settings::Profile::on;
  settings.dir = scratch.path();
  settings.max_events = 100;
  results::Pipeline pipeline({}, settings, scratch.path() / "journal",
                             results::JournalSource::abandoned, check_artifacts,
                             stream_early ? 3 : journal::Limits{}.in_memory);
  const std::string error = pipeline.finish({fates.at(options % fates.size()), "fuzzed"});
  if (!error.empty()) throw std::logic_error(error);
}

}  // namespace
}  // namespace gpuharness

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  try {
    gpuharness::process_input(data[0], {reinterpret_cast<const char*>(data + 1), size - 1});
  } catch (const std::runtime_error& error) {
    // These are the only two reasons for which a journal may be refused.
    const std::string_view message = error.what();
    if (message != "not a gpuharness journal" && !message.starts_with("journal format")) throw;
  }
  return 0;
}
