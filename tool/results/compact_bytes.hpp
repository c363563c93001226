#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <string>
#include <type_traits>
#include <vector>

/// Holds a struct in a small part of its usual memory, so that a report can keep every result of a
/// large suite. A number takes only the bytes that it needs, and a text that recurs, such as a
/// kernel's name, is stored once in the process. So the bytes mean nothing to another process.
///
/// A struct needs a function `visit_members(visit, value)` in this namespace.
namespace gpuharness::results::compact {

template <class T>
concept Whole = std::is_integral_v<T> || std::is_enum_v<T>;

/// Other threads can neither write nor read while it exists.
class Writer {
 public:
  Writer();

  void operator()(const auto&... values) { (put(values), ...); }

  /// Gives a copy, which has no spare capacity.
  std::string bytes() const { return bytes_; }

 private:
  void put_number(std::uint64_t number);
  void put(const std::string& text);
  void put(double value) { put_number(std::bit_cast<std::uint64_t>(value)); }

  template <class T>
  void put(const T& value) {
    if constexpr (Whole<T>) {
      put_number(static_cast<std::uint64_t>(value));
    } else {
      visit_members(*this, const_cast<T&>(value));  // The reader uses the same list of members.
    }
  }
  template <class T>
  void put(const std::optional<T>& value) {
    put(value.has_value());
    if (value) put(*value);
  }
  template <class T, std::size_t Size>
  void put(const std::array<T, Size>& items) {
    for (const T& item : items) put(item);
  }
  template <class T>
  void put(const std::vector<T>& items) {
    put(items.size());
    for (const T& item : items) put(item);
  }
  template <class Key, class T, class Order>
  void put(const std::map<Key, T, Order>& items) {
    put(items.size());
    for (const auto& [key, item] : items) (*this)(key, item);
  }

  std::unique_lock<std::shared_mutex> lock_;
  std::string bytes_;
};

/// Reads the values in the order in which a Writer was given them. It may stop early.
class Reader {
 public:
  explicit Reader(const std::string& bytes);

  void operator()(auto&... values) { (get(values), ...); }

 private:
  std::uint64_t get_number() {
    std::uint64_t number = 0;
    for (int shift = 0;; shift += 7) {
      const auto byte = static_cast<std::uint8_t>(*next_++);
      number |= std::uint64_t{byte & 127U} << shift;
      if (byte < 128) return number;
    }
  }
  void get(std::string& text);
  void get(double& value) { value = std::bit_cast<double>(get_number()); }

  template <class T>
  void get(T& value) {
    if constexpr (Whole<T>) {
      value = static_cast<T>(get_number());
    } else {
      visit_members(*this, value);
    }
  }
  template <class T>
  void get(std::optional<T>& value) {
    if (get_number() != 0) get(value.emplace());
  }
  template <class T, std::size_t Size>
  void get(std::array<T, Size>& items) {
    for (T& item : items) get(item);
  }
  template <class T>
  void get(std::vector<T>& items) {
    items.resize(get_number());
    for (T& item : items) get(item);
  }
  template <class Key, class T, class Order>
  void get(std::map<Key, T, Order>& items) {
    for (auto left = get_number(); left > 0; --left) {
      Key key;
      get(key);
      get(items.try_emplace(items.end(), std::move(key))->second);
    }
  }

  std::shared_lock<std::shared_mutex> lock_;
  const char* next_;
};

}  // namespace gpuharness::results::compact

/// Defines visit_members() for a struct. It no longer compiles when the struct gains a member.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define GPUHARNESS_COMPACT(Type, ...)            \
  void visit_members(auto& visit, Type& whole) { \
    auto& [__VA_ARGS__] = whole;                 \
    visit(__VA_ARGS__);                          \
  }
// NOLINTEND(bugprone-macro-parentheses)
