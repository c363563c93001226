// journal_fuzzer SEED ROUNDS JOURNAL.gz...
// Damages real journals and takes each all the way to artifacts. Build it with sanitizers.
#include <fcntl.h>
#include <zlib.h>

#include <cstring>
#include <iostream>
#include <random>

#include "tool/analysis/assembler.hpp"
#include "tool/report/terminal.hpp"
#include "tool/results/recorder.hpp"

namespace gpuharness {
namespace {

std::string gunzip(const char* path) {
  std::string bytes(64 << 20, '\0');
  gzFile file = gzopen(path, "r");
  bytes.resize(std::max(gzread(file, bytes.data(), bytes.size()), 0));
  gzclose(file);
  return bytes;
}

/// Most of a journal is zeros, so damage is aimed at the words that are not.
std::vector<std::size_t> used_words(const std::string& journal) {
  std::vector<std::size_t> offsets;
  for (std::size_t at = 0; at + 16 <= journal.size(); at += 4) {
    if (journal.compare(at, 4, "\0\0\0\0", 4) != 0) offsets.push_back(at);
  }
  return offsets;
}

std::string damaged(std::string journal, const std::vector<std::size_t>& words,
                    std::mt19937_64& random) {
  const auto word = [&] { return words[random() % words.size()]; };
  for (auto edits = 1 + random() % 24; edits > 0; --edits) {
    const std::array<std::uint64_t, 5> values{0, ~0ULL, 1ULL << 63, random() % 16, random()};
    char* at = &journal[word()];
    switch (random() % 3) {
      case 0:
        at[random() % 4] ^= static_cast<char>(1 << (random() % 8));
        break;
      case 1:
        std::memcpy(at, &values.at(random() % values.size()), std::size_t{1} << (random() % 4));
        break;
      default:
        std::memmove(at, &journal[word()], 16);
    }
  }
  if (random() % 4 == 0) journal.resize(word() + random() % 4);
  return journal;
}

void read(const std::string& journal, journal::Status ending) {
  const os::ScratchDir scratch;
  os::write_file(scratch.path() / "journal", journal);
  const settings::Settings settings{.profile = settings::Profile::on, .dir = scratch.path()};
  results::Recorder recorder({}, settings, scratch.path());
  std::optional<analysis::Assembler> reading;
  journal::Limits limits =
      recorder.limits([&]() -> const journal::Names& { return reading->names(); });
  limits.events = 100;
  if (static int count = 0; ++count % 20 == 0) limits.in_memory = 3;
  auto& assembler = reading.emplace(os::open_file(scratch.path() / "journal", O_RDONLY), limits);
  assembler.finish([&](journal::Scope&& scope) {
    const auto recorded = recorder.record(scope, assembler.names(), {ending, "fuzzed"});
    if (!recorded) return;
    const std::string error = recorded->write_error + recorder.finish();
    if (!recorded->saved || !error.empty()) throw std::logic_error(error);
    report::failure_lines(recorded->attempt, recorded->saved, "");
    report::case_tables({scratch.path(), results::read_result(recorded->attempt.result_file())}, 9);
  });
}

}  // namespace
}  // namespace gpuharness

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): that is a finding too.
  using namespace gpuharness;
  std::mt19937_64 random(std::stoull(argv[1]));
  const int rounds = std::stoi(argv[2]) / (argc - 3);
  for (int i = 3; i < argc; ++i) {
    const std::string journal = gunzip(argv[i]);
    const auto words = used_words(journal);
    for (int round = 0; round < rounds; ++round) {
      try {
        read(damaged(journal, words, random),
             round % 2 == 0 ? journal::Status::crashed : journal::Status::hung);
      } catch (const std::runtime_error& error) {
        const std::string message = error.what();
        if (message != "not a gpuharness journal" && !message.starts_with("journal format")) throw;
      }
    }
  }
  std::cout << rounds * (argc - 3) << " journals read\n";
}
