#include "tool/frameworks/benchmark_filter.hpp"

#include <gtest/gtest.h>
#include <regex.h>

#include <random>
#include <set>

namespace gpuharness::frameworks {
namespace {

os::Strings names_matching(const std::string& filter, os::Strings names) {
  regex_t compiled;
  if (regcomp(&compiled, filter.c_str(), REG_EXTENDED | REG_NOSUB) != 0) return {"bad: " + filter};
  std::erase_if(names, [&](const std::string& name) {
    return regexec(&compiled, name.c_str(), 0, nullptr, 0) != 0;
  });
  regfree(&compiled);
  return names;
}

TEST(BenchmarkFilter, MatchesExactlyTheWantedNames) {
  constexpr std::string_view letters = "a01/(.$[]|\\-";
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    std::set<std::string> names;
    while (names.size() < 30) {
      std::string name(1 + random() % 4, ' ');
      for (char& c : name) c = letters[random() % (3 + round % (letters.size() - 2))];
      names.insert(name);
    }
    const os::Strings all(names.begin(), names.end());
    os::Strings wanted = all;
    std::erase_if(wanted, [&](const auto& /*name*/) { return random() % (1 + round % 7) == 0; });
    ASSERT_EQ(names_matching(filter_among(wanted, all), all), wanted) << filter_among(wanted, all);
  }
}

TEST(BenchmarkFilter, StaysShortForALargeSweep) {
  os::Strings all;
  os::Strings wanted;
  for (int size = 0; size < 20'000; ++size) {
    for (const char* layout : {"/rows", "/columns"}) {
      all.push_back("Sweep/" + std::to_string(size) + layout);
    }
    if (size != 77) wanted.push_back(all.back());
  }
  EXPECT_LT(filter_among(wanted, all).size(), 2000);
}

}  // namespace
}  // namespace gpuharness::frameworks
