#include <gmock/gmock.h>

#include "common/capsule/addresses.hpp"
#include "tool/replay/capsules/capsule_text.hpp"
#include "tool/replay/capsules/launch_choice.hpp"

namespace gpuharness::capsule {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr std::uint64_t high = 0x7f00'0000'0000;

std::string as_words(const std::vector<std::uint64_t>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof values[0]};
}

TEST(CapsuleAddresses, RangesAreAlignedMergedAndLeaveVariablesOut) {
  const std::vector<Region> regions{{.address = high + 1000, .content = "abc"},
                                    {.address = high + 250, .content = "0123456789"},
                                    {Region::Kind::variable, "v", high + 5000, "a"},
                                    {.address = high + 256 + 100, .content = "a"}};
  EXPECT_THAT(covering_ranges(regions, 256),
              ElementsAre(AddressRange{high, high + 512}, AddressRange{high + 768, high + 1024}));
  EXPECT_THAT(covering_ranges(regions, 256, 256), ElementsAre(AddressRange{high, high + 1280}));
}

TEST(CapsuleAddresses, PointersIntoAVariableMoveThereAndBack) {
  AddressMoves moves;
  moves.add(high, high + 4096, 16);
  const std::string recorded = "1234" + as_words({high - 1, high, high + 16, high + 17, 5});
  std::string bytes = recorded;
  moves.apply(bytes, high + 4);
  EXPECT_EQ(bytes, "1234" + as_words({high - 1, high + 4096, high + 4112, high + 17, 5}));
  moves.reversed().apply(bytes, high + 4);
  EXPECT_EQ(bytes, recorded);
}

TEST(CapsuleAddresses, AnAddressFromTheLoaderMovesUnlessTheProgramHasReplacedIt) {
  const std::uint64_t function = high + 1000;
  const std::uint64_t allocation = high + 2000;
  AddressMoves moves;
  moves.add_loaded_addresses(as_words({function, allocation}), as_words({high + 1, high + 2}),
                             {{allocation, allocation + 8}});
  std::string bytes = as_words({allocation, function});
  moves.apply(bytes, 0);
  EXPECT_EQ(bytes, as_words({allocation, high + 1}));
}

class CapsuleReplayText : public testing::Test {
 protected:
  std::string text_for(std::vector<Outcome> outcomes, const std::string& gpu = "H100") const {
    return replay::replay_text(capsule, {.gpu = gpu, .outcomes = std::move(outcomes)});
  }

  const Outcome recorded{.digests = {1, 2}};
  const Outcome other{.digests = {1, 3}};
  Capsule capsule{.origin = {.gpu = "H100"},
                  .outcome = recorded,
                  .omissions = {"a host pointer"},
                  .regions = {{.name = "allocation 1", .content = "a"},
                              {Region::Kind::variable, "_ZN1a5tableE", high, "ab"}}};
};

TEST_F(CapsuleReplayText, NamesWhatDiffersAndOnlyWhatWasSeenOfTheCause) {
  EXPECT_THAT(text_for({recorded}), HasSubstr("bit for bit; the launch changes none"));
  EXPECT_EQ(text_for({other, other}, "L4"),
            "the output differs from the recorded one in the variable a::table (2 bytes)\n"
            "2 runs here all gave the same output\n"
            "the GPU differs: H100 was recorded, and here it is L4\n"
            "not in the capsule: a host pointer");
  EXPECT_THAT(text_for({other, recorded}), HasSubstr("is not deterministic"));
}

TEST_F(CapsuleReplayText, TellsTheRecordedFaultFromAnother) {
  const Outcome fault{Outcome::Ending::faulted, "CUDA_ERROR_ASSERT"};
  EXPECT_THAT(text_for({fault}), HasSubstr("CUDA_ERROR_ASSERT, but in the recording it finishes"));
  capsule.outcome = fault;
  EXPECT_THAT(text_for({fault}), HasSubstr("one of these:\nnot in the capsule: a host pointer"));
  capsule.omissions.clear();
  EXPECT_EQ(text_for({fault}), "as recorded, the launch faults with CUDA_ERROR_ASSERT");
  EXPECT_THAT(text_for({recorded}), HasSubstr("finishes, but in the recording it faults"));
}

TEST_F(CapsuleReplayText, PassesNoControlCharacterOn) {
  const std::string escape = "\x1b[2J";
  capsule.origin = {.case_name = escape, .commit = escape, .gpu = escape, .why_chosen = escape};
  capsule.launch.symbol = capsule.omissions[0] = capsule.regions[1].name = escape;
  EXPECT_THAT(
      replay::capsule_title(capsule) + replay::capsule_contents(capsule) + text_for({other}),
      Not(HasSubstr("\x1b")));
}

class CapsuleLaunchChoice : public testing::Test {
 protected:
  void SetUp() override {
    result.status = journal::Status::failed;
    result.totals.launches = 9;
    result.failures = {{.file = "a.cu", .launches_before = 6}};
  }

  void expect_no_choice(const std::string& cause) const {
    EXPECT_THAT([&] { replay::choose_launch(result, std::nullopt); },
                testing::ThrowsMessage<std::runtime_error>(HasSubstr(cause)));
  }

  results::Result result;
};

TEST_F(CapsuleLaunchChoice, BlamesNoLaunchWithoutAFinding) {
  const auto choice = replay::choose_launch(result, std::nullopt);
  EXPECT_EQ(choice.launch, 6);
  EXPECT_THAT(choice.why, HasSubstr("no launch has been blamed"));
  result.failures[0].launches_before = 0;
  expect_no_choice("launched no kernel before it failed");
  result.status = journal::Status::passed;
  expect_no_choice("did not fail");
}

TEST_F(CapsuleLaunchChoice, KeepsTheStoreOnlyForItsOwnLaunch) {
  result.findings = {{.rule = "wrong-value", .file = "k.cu", .line = 3, .launch = 4}};
  EXPECT_EQ(replay::choose_launch(result, std::nullopt).launch, 4);
  EXPECT_EQ(replay::choose_launch(result, 4).store.line, 3);
  EXPECT_EQ(replay::choose_launch(result, 5).store.line, 0);
  EXPECT_EQ(replay::choose_launch(result, 5).why, "");
}

TEST_F(CapsuleLaunchChoice, TakesAFaultsLaunchOnlyIfThatIsKnown) {
  result.fault = {.error = "CUDA_ERROR_ASSERT"};
  expect_no_choice("is not known");
  result.fault->launch = 2;
  EXPECT_EQ(replay::choose_launch(result, std::nullopt).launch, 2);
  result.fault->process = "helper";
  expect_no_choice("in a child process");
}

}  // namespace
}  // namespace gpuharness::capsule
