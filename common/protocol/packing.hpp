#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

/// Turns structs into bytes and back, for the trip between two processes on one machine. The bytes
/// are never stored, so the layout is simply that of memory. A struct lists its members in
/// `void fields(auto& visit) { visit(a, b); }`.
namespace gpuharness::protocol {

class Packer {
 public:
  void operator()(auto&... values) { (put(values), ...); }
  std::string bytes;

 private:
  template <class T>
  void put(T& value) {
    if constexpr (std::is_scalar_v<T>) {
      bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else {
      value.fields(*this);
    }
  }
  void put_size(std::uint64_t size) { put(size); }
  void put(std::string& text) {
    put_size(text.size());
    bytes += text;
  }
  template <class T>
  void put(std::vector<T>& items) {
    put_size(items.size());
    for (auto& item : items) put(item);
  }
  template <class... Alternatives>
  void put(std::variant<Alternatives...>& choice) {
    put_size(choice.index());
    std::visit([this](auto& chosen) { this->put(chosen); }, choice);
  }
  void put(std::map<std::string, std::string>& items) {
    put_size(items.size());
    for (std::pair<std::string, std::string> item : items) (*this)(item.first, item.second);
  }
};

class Unpacker {
 public:
  explicit Unpacker(std::string_view bytes) : rest_(bytes) {}
  void operator()(auto&... values) { (get(values), ...); }

 private:
  std::string_view take(std::uint64_t size) {
    if (size > rest_.size()) throw std::runtime_error("a message between processes is cut short");
    const auto piece = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return piece;
  }
  template <class T>
  void get(T& value) {
    if constexpr (std::is_scalar_v<T>) {
      take(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    } else {
      value.fields(*this);
    }
  }
  std::uint64_t get_size() {
    std::uint64_t size = 0;
    get(size);
    return size;
  }
  void get(std::string& text) { text = take(get_size()); }
  template <class T>
  void get(std::vector<T>& items) {
    for (auto left = get_size(); left > 0; --left) get(items.emplace_back());
  }
  template <class... Alternatives>
  void get(std::variant<Alternatives...>& choice) {
    const std::array<std::variant<Alternatives...>, sizeof...(Alternatives)> each{
        Alternatives{}...};
    choice = each.at(get_size());
    std::visit([this](auto& chosen) { this->get(chosen); }, choice);
  }
  void get(std::map<std::string, std::string>& items) {
    for (auto left = get_size(); left > 0; --left) {
      std::string key;
      get(key);
      get(items[key]);
    }
  }

  std::string_view rest_;
};

template <class T>
std::string pack(const T& value) {
  Packer packer;
  packer(const_cast<T&>(value));  // One fields() serves both directions, and so is not const.
  return std::move(packer.bytes);
}

template <class T>
T unpack(std::string_view bytes) {
  T value{};
  Unpacker unpacker(bytes);
  unpacker(value);
  return value;
}

}  // namespace gpuharness::protocol
