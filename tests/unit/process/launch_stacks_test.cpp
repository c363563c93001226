#include "common/journal/launch_stacks.hpp"

#include <alloca.h>
#include <gtest/gtest.h>

#include <thread>

#include "support.hpp"

namespace gpuharness::journal {
namespace {

/// This file is not optimised, so each call below has a frame and a return address of its own.
class LaunchStacksTest : public testing::Test {
 protected:
  TextId launch(std::uint64_t number = 1) { return stacks_.of({.number = number, .name = 5}); }

  /// Each `route` below 2 to the power of `forks` is another path, at the same depth of the stack.
  TextId launch_by_route(unsigned route, int forks, std::uint64_t number = 1) {
    if (forks == 0) return launch(number);
    // NOLINTNEXTLINE(bugprone-branch-clone): the two calls have different return addresses.
    if (route % 2 == 0) return launch_by_route(route / 2, forks - 1, number);
    return launch_by_route(route / 2, forks - 1, number);
  }

  std::vector<TextId> launch_by_routes(unsigned count, std::uint64_t number = 1) {
    std::vector<TextId> ids(count);
    for (unsigned route = 0; route < count; ++route)
      ids[route] = launch_by_route(route, 11, number);
    return ids;
  }

  /// Makes the launch from the same place on the stack, wherever its own frame is.
  TextId launch_at(const char* place) {
    const auto* frame = static_cast<const char*>(__builtin_frame_address(0));
    [[maybe_unused]] void* volatile room = alloca(frame - place);
    return launch();
  }

 public:
  // The second of these leaves the return address of the first's call intact in its large frame.
  TextId launch_from_small_frame(const char* place) {
    [[maybe_unused]] std::array<char, 1024> untouched;
    return launch_at(place);
  }
  TextId launch_from_large_frame(const char* place) {
    [[maybe_unused]] std::array<char, 32'768> untouched;
    return launch_at(place);
  }

 protected:
  testing_support::RecordingProcess process_;
  LaunchStacks stacks_{process_.state.journal};
};

#ifdef __x86_64__

TEST_F(LaunchStacksTest, TellsPathsApartAndUnwindsEachOnce) {
  // Ten rounds would use up the scope's unwindings if the paths were not recognised.
  std::vector<std::vector<TextId>> rounds(10);
  for (auto& ids : rounds) ids = launch_by_routes(500);
  for (const auto& ids : rounds) EXPECT_EQ(ids, rounds[0]);
  EXPECT_EQ(std::set(rounds[0].begin(), rounds[0].end()).size(), 500U);
  const Names names = process_.read().names;
  for (const TextId id : rounds[0]) EXPECT_GT(os::parse_stack(names.text(id)).size(), 11U);
}

TEST_F(LaunchStacksTest, GivesNoStackOnceTheScopeMayUnwindNoMore) {
  constexpr auto most = LaunchStacks::unwindings_per_scope;
  const auto count_unknown = [](const auto& ids) { return std::count(ids.begin(), ids.end(), 0); };
  std::vector<std::ptrdiff_t> unknown;
  for (const std::uint64_t number : {1, 1, 5000}) {
    unknown.push_back(count_unknown(launch_by_routes(most + 20, number)));
  }
  EXPECT_EQ(unknown, (std::vector<std::ptrdiff_t>{20, 20, 15}));
  process_.state.journal.next_scope();
  EXPECT_NE(launch(), 0U);
}

TEST_F(LaunchStacksTest, RemembersABoundedNumberOfPathsFromScopeToScope) {
  std::vector<std::ptrdiff_t> unknown;
  for (const unsigned routes : {600, 1600, 1600}) {
    process_.state.journal.next_scope();
    const auto ids = launch_by_routes(routes);
    unknown.push_back(std::count(ids.begin(), ids.end(), 0));
  }
  EXPECT_EQ(unknown, (std::vector<std::ptrdiff_t>{0, 0, 600}));
}

TEST_F(LaunchStacksTest, IsNotMisledByOldReturnAddressesBelowAnAlloca) {
  const char* place = static_cast<const char*>(__builtin_frame_address(0)) - 65'536;
  const auto small = &LaunchStacksTest::launch_from_small_frame;
  const auto large = &LaunchStacksTest::launch_from_large_frame;
  std::array<TextId, 2> ids{};
  for (TextId& id : ids) id = (this->*(&id == ids.data() ? small : large))(place);
  EXPECT_NE(ids[0], ids[1]);
}

#endif

TEST_F(LaunchStacksTest, ServesEveryThread) {
  std::vector<std::vector<TextId>> ids(4);
  std::vector<std::thread> threads;
  threads.reserve(ids.size());
  for (auto& own : ids) threads.emplace_back([&] { own = launch_by_routes(50); });
  for (auto& thread : threads) thread.join();
  for (const auto& own : ids) EXPECT_EQ(own, ids[0]);
  EXPECT_EQ(std::set(ids[0].begin(), ids[0].end()).size(), 50U);
}

}  // namespace
}  // namespace gpuharness::journal
