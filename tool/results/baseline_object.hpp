#pragma once

#include <algorithm>
#include <set>

#include "tool/analysis/measures.hpp"
#include "tool/results/json.hpp"

namespace gpuharness::results {

/// An object in a baseline, with its location for error messages. Each accessor checks the type.
class BaselineObject {
 public:
  BaselineObject(const Json& json, std::string location)
      : json_(json), location_(std::move(location)) {
    if (!json.is_object()) throw std::runtime_error(location_ + " must be an object");
  }

  void allow_only(const std::set<std::string>& keys) const {
    for (const auto& [key, value] : members()) {
      if (!keys.contains(key))
        reject(key, "one of these keys: " + os::join({keys.begin(), keys.end()}, ", "));
    }
  }

  const Json::object_t& members() const { return json_.get_ref<const Json::object_t&>(); }
  bool has(const std::string& key) const { return json_.contains(key); }

  BaselineObject child(const std::string& key, const Json& value) const {
    return {value, location_ + " > " + os::shorten(key, 60)};
  }
  BaselineObject child(const std::string& key) const { return child(key, json_.at(key)); }

  std::string text(const std::string& key) const {
    if (!has(key)) return {};
    if (!json_.at(key).is_string()) reject(key, "text");
    return json_.at(key).get<std::string>();
  }

  os::Strings texts(const std::string& key) const {
    if (!has(key)) return {};
    const Json& list = json_.at(key);
    const auto is_text = [](const Json& item) { return item.is_string(); };
    if (!list.is_array() || !std::all_of(list.begin(), list.end(), is_text)) {
      reject(key, "a list of texts");
    }
    return list.get<os::Strings>();
  }

  bool flag(const std::string& key) const {
    if (!has(key)) return false;
    if (!json_.at(key).is_boolean()) reject(key, "true or false");
    return json_.at(key).get<bool>();
  }

  /// The member must be there, as a number or as a pair of them.
  analysis::ValueRange range(const std::string& key) const {
    if (!has(key)) reject(key, "there");
    const Json& value = json_.at(key);
    const bool is_pair = value.is_array() && value.size() == 2;
    const Json& low = is_pair ? value.front() : value;
    const Json& high = is_pair ? value.back() : value;
    if (!low.is_number_unsigned() || !high.is_number_unsigned() || low > high) {
      reject(key, "a whole number or [least, most]");
    }
    return {low.get<std::uint64_t>(), high.get<std::uint64_t>()};
  }

  /// Gives 0 if the member is missing, as the next function does.
  std::uint64_t count(const std::string& key) const {
    if (!has(key)) return 0;
    if (!json_.at(key).is_number_unsigned()) reject(key, "a whole number");
    return json_.at(key).get<std::uint64_t>();
  }

  double percentage(const std::string& key) const {
    if (!has(key)) return 0;
    if (!json_.at(key).is_number() || json_.at(key) < 0) reject(key, "a number of 0 or more");
    return json_.at(key).get<double>();
  }

  /// Gives none if the member is missing.
  std::vector<BaselineObject> list(const std::string& key) const {
    std::vector<BaselineObject> items;
    if (!has(key)) return items;
    if (!json_.at(key).is_array()) reject(key, "a list of objects");
    for (const Json& item : json_.at(key))
      items.emplace_back(item, key + " > entry " + std::to_string(items.size() + 1));
    return items;
  }

  [[noreturn]] void reject(const std::string& key, const std::string& expected) const {
    throw std::runtime_error(location_ + ": " + json_string(os::shorten(key, 60)) + " must be " +
                             expected);
  }

 private:
  const Json& json_;
  std::string location_;
};

}  // namespace gpuharness::results
