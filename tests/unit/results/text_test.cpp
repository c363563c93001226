// The quoting, escaping and formatting of text that ends up in commands, paths and reports.

#include "common/os/text.hpp"

#include <gtest/gtest.h>

#include <random>

#include "common/os/signature.hpp"
#include "tool/report/markup.hpp"
#include "tool/report/units.hpp"
#include "tool/results/store.hpp"
#include "tool/support/process.hpp"

namespace gpuharness::os {
namespace {

TEST(Text, AnyWordSurvivesAShell) {
  std::mt19937 random(1);
  std::string command = "printf '%s\\0'";
  std::string expected;
  for (int i = 0; i < 300; ++i) {
    std::string word(random() % 12, ' ');
    for (char& c : word) c = static_cast<char>(1 + random() % 255);
    command += " " + shell_quote(word);
    expected += word + '\0';
  }
  const ScratchDir scratch;
  support::run_logged({"/bin/sh", {"sh", "-c", command}}, scratch.path() / "out", Seconds(20));
  EXPECT_EQ(read_file(scratch.path() / "out"), expected);
}

TEST(Text, FileNamesAreStable) {
  EXPECT_EQ(results::file_name_for("../Sizes/Sort.Works<int>/0"),
            "Sizes_Sort.Works_int_0-fb4b4e1b2a09");
}

TEST(Text, DemanglesOnlyMangledNames) {
  EXPECT_EQ(demangle("_Z4sortIfEvPT_"), "void sort<float>(float*)");
  EXPECT_EQ(demangle("f"), "f");
}

TEST(Text, ReadsParameterTypes) {
  EXPECT_EQ(parameter_types(
                "void k<(Mode)1, f(int)>(float const* restrict, Pair<int, char>, void (*)(int))"),
            (Strings{"float*", "Pair<int, char>", "void (*)(int)"}));
  EXPECT_EQ(parameter_types("k()"), Strings{});
  EXPECT_EQ(parameter_types("c_kernel"), Strings{});
}

TEST(Text, KeepsCharactersWholeAndTerminalsSafe) {
  EXPECT_EQ(shorten("\u4e16\u754c\u4e16\u754c", 8), "\u4e16...");
  EXPECT_EQ(printable("a\x1b[2J"), "a\\x1b[2J");
  EXPECT_EQ(report::xml_escape("<a&\">"), "&#60;a&#38;&#34;&#62;");
}

TEST(Text, MarkdownCannotBeBrokenOutOf) {
  EXPECT_EQ(report::markdown_code("a`b\n"), "`` a`b" + printable("\n") + " ``");
  EXPECT_EQ(report::markdown_cell("a|b\\|"), "a\\|b\\ \\|");
  EXPECT_EQ(report::markdown_block("```"), "````text\n```\n````\n");
}

TEST(Text, FiguresHaveThreeSignificantDigits) {
  EXPECT_EQ(report::duration_text(999), "999 ns");
  EXPECT_EQ(report::duration_text(1000), "1.00 us");
  EXPECT_EQ(report::duration_text(12'340'000), "12.3 ms");
  EXPECT_EQ(report::bytes_text(1023), "1023 B");
  EXPECT_EQ(report::bytes_text(100 << 20), "100 MiB");
}

}  // namespace
}  // namespace gpuharness::os
