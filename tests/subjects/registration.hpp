#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <functional>
#include <string>

namespace subject {

/// A number from the environment; 0 if it is not set.
inline int number(const char* variable) {
  const char* text = std::getenv(variable);
  return text != nullptr ? std::stoi(text) : 0;
}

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
