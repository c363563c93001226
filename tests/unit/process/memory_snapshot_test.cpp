#include <gmock/gmock.h>

#include <cmath>

#include "debughooks/launch_arguments.hpp"
#include "debughooks/snapshots/non_finite_search.hpp"

namespace gpuharness::debughooks {
namespace {

using debuginfo::Type;
using testing::ElementsAre;
using testing::IsEmpty;

template <class T>
std::string bytes_of(std::initializer_list<T> values) {
  return {reinterpret_cast<const char*>(values.begin()), values.size() * sizeof(T)};
}

/// Two allocations with made-up content, and the arguments of a launch.
class MadeUpLaunch : public testing::Test {
 protected:
  const Type* type(const std::string& name, std::uint64_t bytes = 0) {
    return &debuginfo::type_from_name(name, bytes, types_);
  }

  void pass(const Type* of, std::string bytes, std::string_view name = "") {
    arguments_.push_back({name, of, values_.emplace_back(std::move(bytes)), !name.empty()});
  }

  void pass_words(const std::string& type_name, std::initializer_list<std::uint64_t> words) {
    pass(type(type_name, 8 * words.size()), bytes_of(words));
  }

  void store(std::uint64_t address, const std::string& bytes) {
    memory_.replace(address, bytes.size(), bytes);
  }

  ReachableBuffers reach() { return reachable_buffers(arguments_, blocks_, layouts_, read_); }

  /// Each as "ADDRESS+BYTES TYPE ARGUMENT PATH".
  os::Strings buffers() {
    os::Strings texts;
    for (const LaunchBuffer& each : reach().buffers) {
      texts.push_back(os::trim(std::to_string(each.address) + "+" + std::to_string(each.bytes) +
                               " " + each.element_type + " " + std::to_string(each.argument) + " " +
                               each.path));
    }
    return texts;
  }

  /// What a launch is found to have written if it stores `bytes` at `address`.
  protocol::NonFiniteWrites launch_storing(std::uint64_t address, const std::string& bytes) {
    const WatchPlan plan = plan_watch(reach(), blocks_, 1 << 20);
    HostImages images(read_);
    images.take_before(plan.ranges);
    store(address, bytes);
    images.take_after();
    std::vector<std::size_t> changed;
    for (std::size_t i = 0; i < plan.ranges.size(); ++i) {
      if (images.digest_if_changed(i, blocks_)) changed.push_back(i);
    }
    return search_.search({++launches_, plan, blocks_, images}, changed);
  }

  Blocks blocks_{{1000, {256, 2}}, {2000, {64, 1}}};
  std::string memory_ = std::string(1 << 20, '\0');
  MemoryReader read_ = [this](auto address, auto bytes) { return memory_.substr(address, bytes); };
  debuginfo::TypeStore types_;
  std::deque<std::string> values_;
  std::vector<Argument> arguments_;
  ElementLayouts layouts_;
  NonFiniteSearch search_{layouts_};
  std::uint64_t launches_ = 0;
};

using ReachableBuffersTest = MadeUpLaunch;
using NonFiniteSearchTest = MadeUpLaunch;
using ArgumentText = MadeUpLaunch;
using WriteKindOf = protocol::NonFiniteWrite::Kind;

TEST_F(ReachableBuffersTest, FollowPointersAlsoInsideOpaqueStructs) {
  pass_words("float*", {1016});
  pass(type("int"), bytes_of<int>({1000}));
  pass_words("View<float>", {7, 1128, 2064});
  EXPECT_THAT(buffers(), ElementsAre("1016+112 float 1", "1128+128  3"));
}

TEST_F(ReachableBuffersTest, AreAllAllocationsIfNoArgumentTells) {
  EXPECT_THAT(buffers(), ElementsAre("2000+64  0", "1000+256  0"));
}

TEST_F(ReachableBuffersTest, TakeTheTypesOfLibraryViewsFromTheSignature) {
  pass_words("vecmem::data::vector_view<double>", {4, 2000, 1000});
  pass_words("thrust::V1::detail::normal_iterator<thrust::V1::device_ptr<float> >", {1128});
  pass_words("mine::device_ptr<float>", {2032});
  EXPECT_THAT(buffers(),
              ElementsAre("2000+32  1", "1000+128 double 1", "1128+128 float 2", "2032+32  3"));
}

TEST_F(ReachableBuffersTest, IncludeTheRowsOfAJaggedView) {
  // The rows follow the list of rows, and begin with what looks like one more.
  store(1000, bytes_of<std::uint64_t>({2, 0, 1048, 2, 0, 1112, 9, 0, 2000}));
  pass_words("vecmem::data::jagged_vector_view<float>", {2, 1000, 0});
  EXPECT_THAT(buffers(), ElementsAre("1000+48 vecmem::data::vector_view<float> 1",
                                     "1048+64 float 1 [0]", "1112+144 float 1 [1]"));
  const WatchPlan plan = plan_watch(reach(), blocks_, 100);
  ASSERT_EQ(plan.ranges.size(), 2U);
  EXPECT_EQ(std::tuple(plan.ranges[0].bytes, plan.ranges[1].bytes), std::tuple(48U, 52U));
  EXPECT_EQ(plan.gaps, protocol::too_many_bytes);
}

TEST_F(ReachableBuffersTest, AreLimitedAndSaySo) {
  blocks_[10'000] = {500'000, 3};
  blocks_[600'000] = {400'000, 4};
  for (std::uint64_t i = 0; i < 50'000; ++i) store(10'000 + 8 * i, bytes_of({600'000 + 4 * i}));
  pass_words("float**", {10'000});
  EXPECT_LT(reach().buffers.size(), 5000U);
  EXPECT_EQ(plan_watch(reach(), blocks_, 1 << 20).gaps, protocol::too_many_buffers);
}

TEST(Digest, IgnoresWhereAllocationsHappenToLie) {
  const Blocks moved{{0x8000, {256, 2}}};
  const auto digest =
      address_independent_digest(bytes_of<std::uint64_t>({5, 0x1008}), {{0x1000, {256, 2}}});
  EXPECT_EQ(address_independent_digest(bytes_of<std::uint64_t>({5, 0x8008}), moved), digest);
  EXPECT_NE(address_independent_digest(bytes_of<std::uint64_t>({5, 0x8010}), moved), digest);
  EXPECT_NE(address_independent_digest(bytes_of<std::uint64_t>({6, 0x8008}), moved), digest);
  EXPECT_NE(address_independent_digest(bytes_of<std::uint64_t>({0x8008, 5}), moved), digest);
}

TEST_F(NonFiniteSearchTest, FindsOnlyWhatTheLaunchWrote) {
  store(1016, bytes_of<float>({NAN, 1, 2, 3}));
  pass_words("float*", {1016});
  pass_words("int*", {2000});
  EXPECT_THAT(launch_storing(1016, bytes_of<float>({NAN, 3e38F})), IsEmpty());
  EXPECT_THAT(launch_storing(2000, bytes_of<int>({-1, INT32_MAX})), IsEmpty());
  const auto write = launch_storing(1024, bytes_of<float>({NAN, NAN})).at(0);
  EXPECT_EQ(write.place, "element 2 of argument 1 (float*, 240 bytes)");
  EXPECT_EQ(std::tuple(write.kind, write.element), std::tuple(WriteKindOf::nan, 6));
}

TEST_F(NonFiniteSearchTest, KnowsEachFloatingPointFormat) {
  pass_words("__half2*", {1000});
  pass_words("__nv_bfloat16*", {1128});
  pass_words("double*", {2000});
  const auto halves = bytes_of<std::uint16_t>({0x7bff, 0x7c00, 0xff80, 0});
  EXPECT_THAT(launch_storing(1128, halves).at(0).place,
              testing::StartsWith("element 2 of argument 2"));
  EXPECT_EQ(launch_storing(2008, bytes_of<double>({-INFINITY})).at(0).kind, WriteKindOf::infinity);
  const auto both = launch_storing(1000, halves);
  ASSERT_EQ(both.size(), 2U);
  EXPECT_THAT(both[0].place, testing::StartsWith("member x of element 1 of argument 1"));
  EXPECT_THAT(both[1].place, testing::StartsWith("member y of element 0 of argument 1"));
}

TEST_F(NonFiniteSearchTest, TakesNoIntegersAtTheEndOfAFloatRangeForNans) {
  pass_words("float*", {1000});
  pass_words("float*", {1128});
  pass_words("int*", {1128});
  EXPECT_THAT(launch_storing(1128, bytes_of<int>({-1})), IsEmpty());
}

TEST_F(NonFiniteSearchTest, NotesOnlyAComputedNanInUntypedMemory) {
  pass_words("void*", {1000});
  EXPECT_THAT(launch_storing(1000, bytes_of<int>({-1, -2, 0x7f80'0000})), IsEmpty());
  const auto write = launch_storing(1012, bytes_of<int>({0x7fff'ffff})).at(0);
  EXPECT_EQ(std::tuple(write.kind, write.element), std::tuple(WriteKindOf::nan_bits, -1));
}

TEST_F(NonFiniteSearchTest, TakesUntypedBitsForANanOnceTheyAreGivenAsAFloat) {
  pass_words("void*", {1000});
  launch_storing(1200, bytes_of<int>({0x7fff'ffff}));
  launch_storing(1012, bytes_of<int>({0x7fff'ffff}));
  arguments_.clear();
  pass_words("float*", {1004});
  pass_words("int*", {1128});
  pass_words("float*", {2000});
  const auto write = launch_storing(2000, bytes_of<float>({NAN})).at(1);
  EXPECT_EQ(std::tuple(write.kind, write.element, write.input.writer),
            std::tuple(WriteKindOf::earlier_nan, 3, 2U));
  EXPECT_THAT(write.place, testing::StartsWith("element 2 of argument 1"));
}

TEST_F(NonFiniteSearchTest, RelatesANanOnlyToAnInfinityAtItsIndex) {
  pass_words("float*", {1000});
  pass_words("float*", {2000});
  launch_storing(1004, bytes_of<float>({INFINITY}));
  const auto sum = launch_storing(2000, bytes_of<float>({INFINITY})).at(0).input;
  EXPECT_EQ(std::tuple(sum.has_same_index, sum.writer), std::tuple(false, 1U));
  EXPECT_EQ(launch_storing(2012, bytes_of<float>({NAN})).at(0).input.place, "");
}

TEST_F(NonFiniteSearchTest, NotesAnUploadedNanAtTheSameIndex) {
  store(1012, bytes_of<float>({NAN}));
  pass_words("float*", {2000});
  pass_words("float*", {1000});
  const auto input = launch_storing(2012, bytes_of<float>({NAN})).at(0).input;
  EXPECT_TRUE(input.is_nan);
  EXPECT_THAT(input.place, testing::StartsWith("element 3 of argument 2"));
}

TEST_F(NonFiniteSearchTest, FollowsANanFromBufferToBuffer) {
  pass_words("float*", {1000});
  launch_storing(1004, bytes_of<float>({NAN}));
  pass_words("float*", {2000});
  EXPECT_EQ(launch_storing(2008, bytes_of<float>({NAN})).at(0).kind, WriteKindOf::kept_nan);
  arguments_.erase(arguments_.begin());
  EXPECT_EQ(launch_storing(2000, bytes_of<float>({1})).at(0).kind, WriteKindOf::kept_nan);
}

TEST_F(NonFiniteSearchTest, DoesNotFollowAPoisonThatIsOverwrittenOrOutOfReach) {
  pass_words("float*", {1000});
  launch_storing(1000, bytes_of<float>({NAN, NAN}));
  arguments_.clear();
  pass_words("float*", {2000});
  EXPECT_THAT(launch_storing(2000, bytes_of<float>({NAN})), IsEmpty());
  pass_words("float*", {1000});
  EXPECT_THAT(launch_storing(1000, bytes_of<float>({1, NAN})), IsEmpty());
}

TEST_F(ArgumentText, GoesByPositionWithoutDebugInformation) {
  pass_words("float*", {1016});
  pass(type("int"), bytes_of<int>({-3}));
  pass_words("View<float>", {7, 2000});
  pass_words("int*", {2064});
  pass_words("int*", {3000});
  EXPECT_EQ(describe_arguments(arguments_, blocks_),
            "arguments:\n"
            "  argument 1 (float*) = allocation 2 (256 bytes) + 16 at 0x3f8\n"
            "  argument 2 (int) = -3\n"
            "  argument 3 (View<float>) = {0x7, 0x0, allocation 1 (64 bytes) at 0x7d0}\n"
            "  argument 4 (int*) = allocation 1 (64 bytes) + 64 at 0x810\n"
            "  argument 5 (int*) = 0xbb8 (in no known allocation)\n"
            "  (host debug information, from nvcc -g, adds names and the members of structs)\n");
  EXPECT_EQ(describe_arguments(std::vector<Argument>{}, blocks_), "");
}

TEST_F(ArgumentText, ExpandsStructs) {
  const Type empty{Type::Kind::structure, "Empty", 1};
  const Type base{
      .kind = Type::Kind::structure, .bytes = 8, .members = {{"data", 0, type("int*")}}};
  const Type mode{.kind = Type::Kind::enumeration, .bytes = 1, .enumerators = {{2, "fast"}}};
  const Type view{.kind = Type::Kind::structure,
                  .bytes = 16,
                  .members = {{"", 0, &empty},
                              {"", 0, &base},
                              {"mode", 8, &mode},
                              {"on", 9, type("bool")},
                              {"shift", 10, type("int"), 3, 4},
                              {"scale", 12, type("__half2")}}};
  pass(&view, bytes_of<std::uint16_t>({0, 0, 0, 0, 0x0102, 0x0061, 0x3c00, 0xc000}), "view\x1b");
  EXPECT_THAT(
      describe_arguments(arguments_, blocks_),
      testing::AllOf(
          testing::EndsWith(
              " = {data = null, mode = fast, on = true, shift = -2, scale = {x = 1, y = -2}}\n"),
          testing::Not(testing::HasSubstr("\x1b"))));
}

TEST_F(ArgumentText, IsShortForALargeArgument) {
  const Type row{.kind = Type::Kind::array, .bytes = 128, .target = type("float")};
  const Type table{.kind = Type::Kind::array, .bytes = 32'000, .target = &row};
  pass(&table, std::string(32'000, '\0'), "table");
  pass(type("Opaque", 32'000), std::string(32'000, '\0'));
  const std::string text = describe_arguments(arguments_, blocks_);
  EXPECT_LT(text.size(), 1000U);
  EXPECT_THAT(text, testing::HasSubstr("0, ...}, ...}\n"));
}

}  // namespace
}  // namespace gpuharness::debughooks
