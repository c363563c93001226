#include "tool/analysis/kernel_names.hpp"

#include <gmock/gmock.h>

#include <random>

#include "made_up_results.hpp"
#include "tool/report/differences.hpp"
#include "tool/report/terminal.hpp"
#include "tool/results/baseline.hpp"

namespace gpuharness::analysis {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Gives the labels with "#" in place of each id, after checking that id.
os::Strings labels_without_ids(const os::Strings& names) {
  const KernelLabels labels(names);
  os::Strings texts;
  for (const auto& name : names) {
    texts.push_back(labels.of(name));
    if (texts.back().ends_with(" #" + kernel_id(name)))
      texts.back().resize(texts.back().size() - 6);
  }
  return texts;
}

/// The symbol of NAMESPACE::wide<ELEMENT, 0, 1, ...>(), which has over 4,000 characters.
std::string long_symbol(char element, const std::string& file_id = "1") {
  std::string symbol = "_ZN12_GLOBAL__N_" + file_id + "4wideI" + element;
  for (int i = 0; i < 800; ++i) symbol += "Li" + std::to_string(i) + "E";
  return symbol + "EEvv";
}

TEST(KernelLabels, PlainNamesNeedNoId) {
  EXPECT_THAT(labels_without_ids({"triple(int*)", "triple(int *)", "stats::sum(float const*, int)",
                                  "(anonymous namespace)::fill()", "c_kernel", "(graph launch)",
                                  "Memcpy HtoD (pageable)"}),
              ElementsAre("triple", "triple", "stats::sum", "fill", "c_kernel", "(graph launch)",
                          "Memcpy HtoD (pageable)"));
}

TEST(KernelLabels, OverloadsShowTheParametersThatDiffer) {
  EXPECT_THAT(labels_without_ids({"scale(float*, int)", "scale(double*, int)"}),
              ElementsAre("scale(float*, ...) #", "scale(double*, ...) #"));
}

TEST(KernelLabels, SiblingsShowTheArgumentsThatDiffer) {
  const auto scan = [](const std::string& type) {
    return "void lib::detail::Scan<lib::detail::policy_hub<" + type + ", long>::Policy, " + type +
           ", " + type + ", 128, true>(" + type + "*)";
  };
  EXPECT_THAT(labels_without_ids({scan("float"), scan("int"), "void other<char, 4>(char*)"}),
              ElementsAre("Scan<..., float, ...> #", "Scan<..., int, ...> #", "other<char, 4> #"));
}

TEST(KernelLabels, ADifferenceDeepInALongArgumentIsFound) {
  const auto run = [](const std::string& algorithm, const std::string& type) {
    return "void run<long, lib::" + algorithm + "::functor<lib::default_policy, lib::pointer<" +
           type + "> > >(long)";
  };
  EXPECT_THAT(labels_without_ids({run("fill", "int"), run("fill", "float"), run("copy", "int")}),
              ElementsAre("run<..., fill::functor<..., pointer<int>>> #",
                          "run<..., fill::functor<..., pointer<float>>> #",
                          "run<..., copy::functor<default_policy, pointer<...>>> #"));
}

TEST(KernelLabels, NamespacesLambdasAndReturnTypes) {
  EXPECT_THAT(labels_without_ids({"void x::a::k<int>(int)", "void x::b::k<int>(int)",
                                  "std::enable_if<(2)<(3), void>::type small<2>(void (*)(int))",
                                  "void each<Sum_Works_Test::TestBody()::{lambda(int)#2}>(int)",
                                  "void each<Sum_Works_Test::TestBody()::{lambda(int)#1}>(int)"}),
              ElementsAre("a::k<int> #", "b::k<int> #", "small<2> #",
                          "each<Sum_Works_Test::TestBody()::{lambda(int)#2}> #",
                          "each<Sum_Works_Test::TestBody()::{lambda(int)#1}> #"));
}

TEST(KernelLabels, ASymbolThatCannotBeDemangledGivesItsFunctionsName) {
  EXPECT_THAT(labels_without_ids({"_ZN3lib6detail4scanI?"}), ElementsAre("scan<...> #"));
}

TEST(KernelLabels, TenThousandSiblingsAreAllDifferent) {
  os::Strings names;
  for (int i = 0; i < 10'000; ++i) {
    names.push_back("void k<lib::some::long_policy<lib::tile<" + std::to_string(i) + ">, 8>>()");
  }
  const os::Strings labels = labels_without_ids(names);
  EXPECT_EQ(std::set(labels.begin(), labels.end()).size(), names.size());
}

TEST(KernelLabels, AnyTextGetsAShortLabel) {
  const os::Strings pieces{
      "<", ">", "(", ")", "{", "::", ", ", " ", "a", "_Z", "9", "__nv_static_"};
  std::mt19937 random(1);
  os::Strings names{std::string(100'000, '<'), std::string(100'000, 'a')};
  for (const char* type : {"int", "char"}) {
    std::string nested;
    for (int i = 0; i < 2000; ++i) nested += "a<";
    names.push_back(nested + type + std::string(2000, '>'));
  }
  for (int i = 0; i < 5000; ++i) {
    std::string& name = names.emplace_back();
    for (auto count = random() % 12; count > 0; --count) name += pieces[random() % pieces.size()];
  }
  const KernelLabels labels(names);
  for (const auto& name : names) EXPECT_LE(labels.of(name).size(), 148U);
}

TEST(KernelId, IsTheSameInEveryBuild) {
  const auto id_with = [](const std::string& cub, const std::string& file) {
    return kernel_id("void cub::" + cub + "::k<cuda::std::__4::plus<int>, " + file +
                     "::f()::{lambda()#1}>(int)");
  };
  EXPECT_EQ(id_with("CUB_300001_SM_900", "_INTERNAL_c5878ce3_4_r_cu_30a1faaf_12291"),
            id_with("CUB_200700_750_800_NS", "_INTERNAL_0badf00d_4_r_cu_main"));
  EXPECT_EQ(kernel_id("__nv_static_31__c5878ce3_4_r_cu_30a1faaf_12291__Z4statPi"),
            kernel_id("stat(int*)"));
  EXPECT_NE(kernel_id("stat(int*)"), kernel_id("stat(float*)"));
  EXPECT_EQ(kernel_id("void cub::CUB_300001_SM_900::detail::EmptyKernel<void>()"), "192aef");
}

TEST(LongSymbols, AreDemangledAndLabelled) {
  const std::string name = os::demangle(long_symbol('f'));
  EXPECT_THAT(name, testing::StartsWith("void (anonymous namespace)::wide<float, 0, 1, 2, "));
  EXPECT_THAT(name, testing::EndsWith(", 799>()"));
  EXPECT_EQ(kernel_id(name), kernel_id(long_symbol('f', "2")));
  EXPECT_THAT(labels_without_ids({name, long_symbol('i')}),
              ElementsAre("wide<float, ...> #", "wide<int, ...> #"));
}

TEST(LongSymbols, InAnOldBaselineStillMatch) {
  const os::ScratchDir scratch;
  os::write_file(scratch.path() / "old.json",
                 R"({"format": 1, "baseline": {"tests": {"A.B": {"kernels": {")" +
                     long_symbol('f', "1") + R"(": {"launches": 2}, ")" + long_symbol('f', "2") +
                     R"(": {"launches": 1}, ")" + long_symbol('i') + R"(": {"launches": 1}}}}}})");
  RunMeasures next;
  auto& kernels = next[{"tests", "A.B"}].kernels;
  const std::string with_ints = os::demangle(long_symbol('i'));
  kernels[{os::demangle(long_symbol('f'))}]["launches"] = {3, 3};
  kernels[{with_ints}]["launches"] = {2, 2};
  const auto comparison = compare(test::cases_in_baseline(scratch.path() / "old.json"), next, 0.1);
  EXPECT_THAT(
      report::change_lines(comparison, Direction::worse),
      ElementsAre("A.B: 1 more launch of wide<int, ...> #" + kernel_id(with_ints) + " (1 -> 2)"));
  EXPECT_EQ(comparison.cases_with(Direction::better), 0U);
}

TEST(KernelLabels, AreUsedThroughoutShow) {
  const std::string floats = "void fill<lib::policy, float>(float*)";
  results::Attempt attempt{.result = test::passing_result()};
  results::Result& result = attempt.result;
  result.kernels = {test::kernel_row(floats, 1),
                    test::kernel_row("void fill<lib::policy, int>(int*)", 1)};
  result.fault = Fault{.error = "ERROR", .kernel = floats, .candidates = {"mark(int)"}};
  result.findings = {{.rule = "small-grid", .message = "one block", .kernel = floats}};
  const std::string label = "fill<..., float> #" + kernel_id(floats);
  const std::string text = report::case_tables(attempt, 15);
  EXPECT_THAT(text, HasSubstr("ERROR in " + label + "\n  also unfinished: mark(int)\n"));
  EXPECT_THAT(text, HasSubstr(label + ": one block"));
  EXPECT_THAT(text, HasSubstr("0 B  " + label + "\n"));
  EXPECT_THAT(text, testing::Not(HasSubstr(floats)));
  EXPECT_THAT(report::case_tables(attempt, report::all_rows),
              HasSubstr("#" + kernel_id(floats) + "  " + floats + "\n"));
}

}  // namespace
}  // namespace gpuharness::analysis
