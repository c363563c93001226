#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <random>
#include <thread>

#include "common/journal/writer.hpp"
#include "tool/analysis/assembler.hpp"

namespace gpuharness::journal {
namespace {

constexpr int threads = 4;
constexpr int launches_each = 3000;

/// A child process writes the journal, as a test process does for its supervisor.
pid_t start_writer(const os::Path& file) {
  os::Fd journal_file = os::open_file(file, O_RDWR | O_CREAT);
  const pid_t child = fork();
  if (child != 0) return child;
  Writer& writer = *new Writer;
  std::atomic<std::uint64_t> launches{0};
  writer.open(std::move(journal_file));
  writer.next_scope();
  writer.append(ScopeBegin{.name = writer.intern("case"), .kind = ScopeKind::test});
  std::vector<std::thread> workers(threads);
  for (auto& worker : workers) {
    worker = std::thread([&] {
      for (int i = 0; i < launches_each; ++i) {
        writer.append(Launch{.number = ++launches, .name = writer.intern("k")});
      }
    });
  }
  for (auto& worker : workers) worker.join();
  writer.append(ScopeEnd{});
  _exit(0);
}

TEST(Journal, IsReadWholeWhileThreadsWriteIt) {
  const os::ScratchDir scratch;
  const pid_t writer = start_writer(scratch.path() / "journal");
  analysis::Assembler assembler(os::open_file(scratch.path() / "journal", O_RDONLY), {1 << 20});
  std::optional<Scope> seen;
  for (bool gone = false; !gone;) {
    gone = waitpid(writer, nullptr, WNOHANG) == writer;
    assembler.poll([&](Scope&& scope) { seen = std::move(scope); });
  }
  ASSERT_TRUE(seen);
  ASSERT_EQ(seen->launches.size(), std::size_t{threads} * launches_each);
  for (std::size_t i = 0; i < seen->launches.size(); ++i)
    ASSERT_EQ(seen->launches[i].number, i + 1);
  EXPECT_TRUE(seen->gaps.empty());
}

TEST(Journal, CutAnywhereGivesOnlyWholeRecords) {
  const os::ScratchDir scratch;
  const os::Path file = scratch.path() / "journal";
  waitpid(start_writer(file), nullptr, 0);
  std::mt19937 random(3);
  std::size_t previous = std::size_t{threads} * launches_each;
  for (auto size = file_size(file); size > 0;
       size -= std::min<std::size_t>(size, random() % 30'000)) {
    resize_file(file, size);
    std::size_t count = 0;
    analysis::Assembler(os::open_file(file, O_RDONLY), {1 << 20}).finish([&](Scope&& scope) {
      count = scope.launches.size();
      for (const auto& launch : scope.launches) ASSERT_TRUE(launch.number != 0 && launch.name != 0);
    });
    ASSERT_LE(count, previous);
    ASSERT_LE(previous - count, 30'000 / sizeof(Launch));
    previous = count;
  }
}

TEST(Journal, RefusesAForeignFile) {
  const os::ScratchDir scratch;
  os::write_file(scratch.path() / "other", std::string(100, 'x'));
  analysis::Assembler assembler(os::open_file(scratch.path() / "other", O_RDONLY), {100});
  EXPECT_THROW(assembler.finish([](Scope&&) {}), std::runtime_error);
}

}  // namespace
}  // namespace gpuharness::journal
