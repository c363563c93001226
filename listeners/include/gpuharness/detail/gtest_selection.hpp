// Picks cases exactly. A filter cannot: it has no escapes, and it is applied before any listener
// hears of the run. So this sets the flags that the filter sets.
#pragma once

#include <gtest/gtest.h>

#include <gpuharness/detail/runtime.hpp>
#include <string>
#include <vector>

namespace gpuharness {
namespace detail {

/// An explicit instantiation may name a private member; the friend hands the pointer out.
template <class Tag, typename Tag::type Pointer>
struct Expose {
  friend typename Tag::type pointer_to(Tag /*tag*/) { return Pointer; }
};

#define GPUHARNESS_EXPOSE(Tag, Class, member, ...) \
  struct Tag {                                     \
    using type = __VA_ARGS__ testing::Class::*;    \
    friend type pointer_to(Tag);                   \
  };                                               \
  template struct Expose<Tag, &testing::Class::member>

GPUHARNESS_EXPOSE(CaseRuns, TestInfo, should_run_, bool);
GPUHARNESS_EXPOSE(SuiteRuns, TestSuite, should_run_, bool);

template <class Tag, class Class>
auto member(const Class& object) -> decltype(const_cast<Class&>(object).*pointer_to(Tag{})) {
  return const_cast<Class&>(object).*pointer_to(Tag{});
}

inline std::string full_name(const testing::TestInfo& test) {
  return std::string(test.test_suite_name()) + "." + test.name();
}

class Selection {
 public:
  /// Call it after the shuffle.
  void apply(const testing::UnitTest& program, int iteration) {
    restore();
    for (int i = 0; i < program.total_test_suite_count(); ++i) {
      const testing::TestSuite& suite = *program.GetTestSuite(i);
      for (int j = 0; j < suite.total_test_count(); ++j) {
        const testing::TestInfo& test = *suite.GetTestInfo(j);
        if (test.should_run() && !wants_case(full_name(test).c_str(), iteration)) {
          turn_off(member<CaseRuns>(test));
        }
      }
      if (suite.should_run() && suite.test_to_run_count() == 0) turn_off(member<SuiteRuns>(suite));
    }
  }

 private:
  void turn_off(bool& flag) {
    flag = false;
    turned_off_.push_back(&flag);
  }

  void restore() {
    for (bool* flag : turned_off_) *flag = true;
    turned_off_.clear();
  }

  std::vector<bool*> turned_off_;
};

}  // namespace detail
}  // namespace gpuharness
