#include <gpuharness/matchers.hpp>

#include "tests/unit/process/made_up_region.hpp"

namespace gpuharness {
namespace {

using journal::WorkKind;
using testing::AtLeast;
using testing::AtMost;
using testing::HasSubstr;
using testing::Le;
using testing::Not;
using testing_support::MadeUpRegion;

Captured captured_from(MadeUpRegion& region) { return Captured(region.closed()); }

std::string explanation(const CaptureMatcher& matcher, const Captured& captured) {
  testing::StringMatchResultListener listener;
  matcher.MatchAndExplain(captured, &listener);
  return listener.str();
}

TEST(Matchers, CountLaunchesByTheirDemangledNames) {
  const auto captured = captured_from(
      MadeUpRegion().launch("_Z5radixIiEvPT_").launch("_Z5radixIfEvPT_").launch("scan"));
  EXPECT_THAT(captured, Launches(3));
  EXPECT_THAT(captured, Launches("radix", 2));
  EXPECT_THAT(captured, Launches("radix<float>", 1));
  EXPECT_THAT(captured, Launches(AtLeast(3)));
  EXPECT_THAT(captured, Not(Launches("radix", AtMost(1))));
  EXPECT_THAT(captured, Not(Launches("merge")));
}

TEST(Matchers, CountTheKernelsOfAGraphOnTheStreamOfItsLaunch) {
  const auto captured = captured_from(MadeUpRegion()
                                          .graph_launch(5)
                                          .work(WorkKind::kernel, "a", 0, 90)
                                          .work(WorkKind::copy, "Memcpy DtoH", 8, 91));
  EXPECT_THAT(captured, testing::AllOf(Launches(1), NoSync()));
  for (const auto& event : captured) EXPECT_EQ(event.stream, 5U);
}

TEST(Matchers, SeeEveryCallThatBlocksTheHost) {
  for (const auto* call : {"cudaDeviceSynchronize", "cudaStreamSynchronize", "cuEventSynchronize",
                           "cudaFree", "cudaFreeHost", "cuMemFree_v2"}) {
    EXPECT_THAT(captured_from(MadeUpRegion().call(call)), Syncs(1)) << call;
  }
  for (const auto* call : {"cudaFreeAsync", "cudaStreamWaitEvent", "cudaStreamQuery", "cudaMalloc"})
    EXPECT_THAT(captured_from(MadeUpRegion().call(call)), NoSync()) << call;

  const auto copy = [](const char* call, const char* name) {
    return captured_from(MadeUpRegion().call(call).work(WorkKind::copy, name, 4));
  };
  EXPECT_THAT(copy("cudaMemcpy", "Memcpy DtoH (pageable)"), Not(NoSync()));
  EXPECT_THAT(copy("cudaMemcpy", "Memcpy DtoD"), NoSync());
  EXPECT_THAT(copy("cudaMemcpyAsync", "Memcpy DtoH"), NoSync());
}

TEST(Matchers, CountCopiesAndTheirBytesByDirection) {
  MadeUpRegion region;
  region.call("cudaMemcpyAsync").work(WorkKind::copy, "Memcpy HtoD (pageable)", 100);
  region.call("cudaMemcpyAsync").work(WorkKind::copy, "Memcpy HtoD", 20);
  region.call("cudaMemcpyAsync").work(WorkKind::copy, "Memcpy DtoH", 3);
  region.call("cudaMemsetAsync").work(WorkKind::memset, "Memset", 5000);
  const auto captured = captured_from(region);
  EXPECT_THAT(captured, Copies(Direction::any, 3));
  EXPECT_THAT(captured, Copies(Direction::host_to_device, 2));
  EXPECT_THAT(captured, Not(Copies(Direction::device_to_device)));
  EXPECT_THAT(captured, CopiedBytes(Direction::host_to_device, 120));
  EXPECT_THAT(captured, CopiedBytes(Direction::any, 123));
  EXPECT_THAT(captured, Not(CopiedBytes(Direction::device_to_host, Le(2U))));
  EXPECT_THAT(captured, Not(NoCopy()));
  EXPECT_THAT(captured_from(MadeUpRegion().call("cudaMemset").work(WorkKind::memset, "Memset", 8)),
              NoCopy());
}

TEST(Matchers, CountAllocationsAndTheirPeak) {
  MadeUpRegion region;
  region.call("cudaMalloc").memory(0x1000, 100).call("cudaFreeAsync").memory(0x1000, 0);
  region.call("cudaMalloc").memory(0x2000, 60);
  region.call("cudaMallocManaged").memory(0x3000, 70, journal::MemoryKind::managed);
  region.call("cudaMallocHost").memory(0x4000, 9000, journal::MemoryKind::pinned);
  const auto captured = captured_from(region);
  EXPECT_THAT(captured, Allocations(4));
  EXPECT_THAT(captured, PeakMemory(130));
  EXPECT_THAT(captured, Not(NoAllocation()));
  EXPECT_THAT(captured_from(MadeUpRegion().call("cudaFreeAsync").memory(0x1000, 0)),
              NoAllocation());
}

TEST(Matchers, TakeAStreamThatIsNotKnownForAnotherOne) {
  EXPECT_THAT(captured_from(MadeUpRegion().launch("k")), Not(OnlyOnStream(nullptr)));
  EXPECT_THAT(captured_from(MadeUpRegion().call("cudaMalloc").memory(1, 1)), OnlyOnStream(nullptr));
}

TEST(Matchers, ExplainWithTheFirstTenEvents) {
  MadeUpRegion region;
  for (int i = 0; i < 12; ++i) region.launch("k" + std::to_string(i));
  const std::string text = explanation(Launches(0), captured_from(region));
  EXPECT_THAT(text, testing::StartsWith("which has 12:\n    k0 on stream 7 at an unknown place"));
  EXPECT_THAT(text,
              testing::AllOf(HasSubstr("k9 "), Not(HasSubstr("k10")), testing::EndsWith("...")));
  EXPECT_EQ(testing::DescribeMatcher<const Captured&>(Launches("k", AtMost(2))),
            "launches \"k\" at most twice");
}

TEST(Matchers, NeverAcceptARegionThatCouldNotBeRecorded) {
  const Captured captured(MadeUpRegion::failed("CUPTI reports no calls"));
  EXPECT_FALSE(NoSync().Matches(captured));
  EXPECT_EQ(explanation(NoCopy(), captured), "because CUPTI reports no calls");
}

}  // namespace
}  // namespace gpuharness
