#include "tool/ctest/batches.hpp"

#include <algorithm>
#include <optional>

namespace gpuharness::ctest {
namespace {

constexpr std::string_view filter_flag = "--gtest_filter=";

/// A batch's filter is one argument, and Linux refuses an argument of more than 128 KiB.
constexpr std::size_t full_filter_bytes = 100'000;

/// A test that can be in a batch.
struct Member {
  const DiscoveredTest* test;
  std::string case_name;  ///< GoogleTest's name for the case, which may differ from the test's.
};

using Members = std::vector<Member>;

bool is_disabled(const std::string& case_name) {
  return case_name.starts_with("DISABLED_") || case_name.find(".DISABLED_") != std::string::npos ||
         case_name.find("/DISABLED_") != std::string::npos;
}

/// Returns nothing for a disabled case, which CTest must list as not run, and for a test that runs
/// no case, such as the placeholder for a program that has not been built.
std::optional<Member> as_member(const DiscoveredTest& test) {
  for (const auto& word : test.command) {
    if (!word.starts_with(filter_flag) || word == filter_flag) continue;
    const std::string case_name = word.substr(filter_flag.size());
    if (is_disabled(case_name)) return std::nullopt;
    return Member{&test, case_name};
  }
  return std::nullopt;
}

/// `running` holds the selected members, or all of them if none is selected.
BatchName name_batch(const Members& running, std::size_t member_count, bool has_include) {
  const DiscoveredTest& first = *running.front().test;
  std::string usual = first.name;
  if (running.size() > 1) usual += ".." + running.back().test->name;

  BatchName name{usual, usual, usual};
  if (first.is_selected) {
    // The batch must run, unless -E matches none of its cases and so can only mean the batch
    // itself.
    const bool may_be_excluded_by_name = running.size() == member_count && !has_include;
    if (!may_be_excluded_by_name) name.if_usual_is_not_selected = first.name;
  } else if (!has_include) {
    // -E has left out every case, so the batch must not run. With -R it may be asked for by name.
    name.if_usual_is_selected = first.name;
  }
  return name;
}

PropertyRules rules_for(std::size_t case_count) {
  // The time of one more case lets the supervisor look into a hang before CTest kills the batch.
  PropertyRules rules{.timeout_multiple = case_count + 1};
  // Each of these would decide the verdict of the other cases too.
  rules.refused = {"WILL_FAIL", "DISABLED", "PASS_REGULAR_EXPRESSION"};
  // CTest would report the whole batch as skipped, so one skipped case would hide a failed one.
  if (case_count > 1) rules.dropped = {"SKIP_REGULAR_EXPRESSION"};
  return rules;
}

/// Returns the command of `model`, changed to run the cases of `running`.
os::Strings command_for(const Member& model, const Members& running) {
  os::Strings case_names;
  for (const Member& member : running) case_names.push_back(member.case_name);
  const std::string flag(filter_flag);
  os::Strings command = model.test->command;
  std::replace(command.begin(), command.end(), flag + model.case_name,
               flag + os::join(case_names, ":"));
  return command;
}

Batch make_batch(const Members& members, bool has_include) {
  Members running = members;
  std::erase_if(running, [](const Member& member) { return !member.test->is_selected; });
  if (running.empty()) running = members;

  Batch batch{.name = name_batch(running, members.size(), has_include),
              .command = command_for(members.front(), running),
              .properties = members.front().test->properties,
              .rules = rules_for(running.size())};
  for (const Member& member : members) batch.tests.push_back(member.test->name);
  return batch;
}

}  // namespace

std::vector<Entry> form_batches(const std::vector<DiscoveredTest>& tests,
                                const BatchOptions& options) {
  std::vector<Entry> entries;
  Members members;
  std::size_t filter_bytes = 0;
  for (const DiscoveredTest& test : tests) {
    const auto member = as_member(test);
    if (!member) {
      entries.emplace_back(test);
      continue;
    }
    if (members.size() == options.size || filter_bytes > full_filter_bytes) {
      entries.emplace_back(make_batch(members, options.has_include));
      members.clear();
      filter_bytes = 0;
    }
    members.push_back(*member);
    filter_bytes += member->case_name.size() + 1;
  }
  if (!members.empty()) entries.emplace_back(make_batch(members, options.has_include));
  return entries;
}

}  // namespace gpuharness::ctest
