// The reduction of a shaken failure, with made-up programs in place of replays.
#include "tool/replay/shaken/reduction.hpp"

#include <gmock/gmock.h>

#include <random>

#include "tool/replay/shaken/reduction_text.hpp"

namespace gpuharness::replay::reduction_test {
namespace {

using protocol::pass::Reshake;
using settings::Shake;
using testing::HasSubstr;
using Outcome = Reduction::Outcome;

const std::set all_kinds{Shake::bounds, Shake::memory, Shake::streams, Shake::warps};

bool has(const Reshake& request, Shake kind) {
  return request.kinds.find(settings::name_of(kind)) != std::string::npos;
}

bool applies(const Reshake& request, Shake kind, std::uint64_t number) {
  return has(request, kind) && (!request.is_restricted || request.studied != kind ||
                                std::count(request.only.begin(), request.only.end(), number) > 0);
}

/// A replay of `count` launches. Those up to `last_of_first_stream` are in one stream.
Trial trial_of(bool failed, std::uint64_t count, std::uint64_t last_of_first_stream = 0) {
  Trial trial{failed};
  for (std::uint64_t number = 1; number <= count; ++number) {
    trial.steps.push_back({{.number = number,
                            .launch = number,
                            .stream = number > last_of_first_stream ? 2U : 1U,
                            .is_applied = 1},
                           "kernel" + std::to_string(number) + "()"});
  }
  return trial;
}

std::string text_of(const Reduction& reduction) {
  const auto described = describe(reduction, {});
  const auto* finding = std::get_if<analysis::Finding>(&described);
  return finding != nullptr ? finding->message + " [" + finding->rule + "]"
                            : std::get<std::string>(described);
}

TEST(Reduction, FindsOneFillAmongManyInFewReplays) {
  for (const std::uint64_t guilty : {1, 2, 317, 1000}) {
    int replays = 0;
    const Reduction found = reduce_shaking(all_kinds, [&](const Reshake& request) {
      ++replays;
      return trial_of(applies(request, Shake::memory, guilty), 1000);
    });
    EXPECT_EQ(found.outcome, Outcome::needs_one_step);
    EXPECT_EQ(found.kinds, std::set{Shake::memory});
    EXPECT_EQ(found.step.number, guilty);
    EXPECT_LT(replays, 35);
  }
}

TEST(Reduction, NamesTheWorkThatIsOvertakenAndWhatOvertakesIt) {
  // Launch 3 produces in the first stream, and launch 7 consumes in the second.
  const Reduction found = reduce_shaking(all_kinds, [](const Reshake& request) {
    bool is_held = false;
    for (const std::uint64_t number : {1, 2, 3})
      is_held = is_held || applies(request, Shake::streams, number);
    return trial_of(is_held && (request.catch_up_at == 0 || request.catch_up_at > 14), 9, 5);
  });
  EXPECT_THAT(text_of(found),
              testing::MatchesRegex(".* launch 3, kernel3.* is overtaken by "
                                    "launch 7, kernel7.* in another stream .race."));
}

TEST(Reduction, TellsTheHostFromTheNextLaunch) {
  const Reduction found = reduce_shaking({Shake::streams}, [](const Reshake& request) {
    const bool is_late = request.catch_up_at == 0 || request.catch_up_at >= 6;
    return trial_of(applies(request, Shake::streams, 2) && is_late, 4);
  });
  EXPECT_THAT(text_of(found), HasSubstr("is overtaken by the host code after it"));
}

TEST(Reduction, ACaseThatMindsOnlyTheTimeHasNoRace) {
  const Reduction found = reduce_shaking({Shake::streams}, [](const Reshake& request) {
    return trial_of(applies(request, Shake::streams, 2), 4);
  });
  EXPECT_THAT(text_of(found), HasSubstr("even when nothing overtakes it"));
}

TEST(Reduction, PutsTheConflictFirstWhoseOrderOnlyTheFailureHas) {
  const Reduction found = reduce_shaking({Shake::warps}, [](const Reshake& request) {
    Trial trial = trial_of(applies(request, Shake::warps, 2), 3);
    if (request.watched_launch == 2) trial.conflicts.push_back({.id = 1, .count = 100});
    if (request.watched_launch == 2 && trial.failed) trial.conflicts.push_back({.id = 2});
    return trial;
  });
  EXPECT_EQ(found.conflicts.at(0).id, 2U);
  EXPECT_EQ(found.reordered_conflicts, 1U);
}

TEST(Reduction, KeepsTwoKindsIfNeitherIsEnough) {
  const Reduction found = reduce_shaking(all_kinds, [](const Reshake& request) {
    return trial_of(applies(request, Shake::streams, 1) && has(request, Shake::memory), 1);
  });
  EXPECT_EQ(found.kinds, (std::set{Shake::memory, Shake::streams}));
}

TEST(Reduction, ClaimsNoCauseThatItHasNotSeen) {
  const auto text_for = [](const std::function<bool(const Reshake&)>& fails) {
    return text_of(reduce_shaking(
        all_kinds, [&](const Reshake& request) { return trial_of(fails(request), 8); }));
  };
  EXPECT_THAT(text_for([](auto&) { return true; }), HasSubstr("fails without shaking too"));
  EXPECT_THAT(text_for([](auto&) { return false; }), HasSubstr("did not recur"));
  EXPECT_THAT(text_for([](auto& request) { return has(request, Shake::warps); }),
              HasSubstr("even if nothing is delayed or filled"));
  EXPECT_THAT(text_for([](auto& request) {
                return applies(request, Shake::memory, 1) && applies(request, Shake::memory, 8);
              }),
              HasSubstr("no single disturbance is enough"));
}

TEST(Reduction, ACaseThatFailsAtRandomIsSeldomGivenACause) {
  int causes = 0;
  for (unsigned seed = 0; seed < 2000; ++seed) {
    std::mt19937 random(seed);
    const Reduction found = reduce_shaking(
        all_kinds, [&](const Reshake& /*request*/) { return trial_of(random() % 2 == 0, 8); });
    causes += found.outcome == Outcome::needs_one_step ? 1 : 0;
  }
  EXPECT_LT(causes, 20);
}

}  // namespace
}  // namespace gpuharness::replay::reduction_test
