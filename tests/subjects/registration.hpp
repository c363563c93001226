#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <functional>
#include <string>

namespace subject {

inline std::string text(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr ? value : "";
}

/// 0 if the variable is not set.
inline int number(const char* variable) { return std::stoi("0" + text(variable)); }

/// Registers a case whose name is not known at compile time.
inline void add(const char* suite, const std::string& name, const std::function<void()>& body) {
  struct Case : testing::Test {
    explicit Case(std::function<void()> body) : body(std::move(body)) {}
    void TestBody() override { body(); }
    std::function<void()> body;
  };
  testing::RegisterTest(suite, name.c_str(), nullptr, nullptr, __FILE__, __LINE__,
                        [body]() -> testing::Test* { return new Case(body); });
}

}  // namespace subject
