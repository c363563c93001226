#include "tool/results/json_parser.hpp"

#include <algorithm>
#include <cmath>

#include "common/os/text.hpp"

namespace gpuharness::results {
namespace {

/// Builds the document from the events of the library's parser. The library's own builder keeps
/// only the last of two equal keys, and takes quadratic time for an object with many members.
class DocumentBuilder {
 public:
  explicit DocumentBuilder(const MemberTaker& take) : take_(take) {}

  Json take_document() { return std::move(open_[0].values.at(0)); }

  // The parser calls these, and goes on as long as they return true.
  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(std::int64_t value) { return add(value); }
  bool number_unsigned(std::uint64_t value) { return add(value); }
  bool string(std::string& value) { return add(value); }
  static bool binary(Json::binary_t& /*value*/) { return false; }
  bool start_object(std::size_t /*size*/) { return open_container(); }
  bool start_array(std::size_t /*size*/) { return open_container(); }

  bool number_float(double value, const std::string& /*text*/) {
    constexpr double largest_exact = 1ULL << 53;
    const bool is_count = value >= 0 && value <= largest_exact && std::floor(value) == value;
    return is_count ? add(static_cast<std::uint64_t>(value)) : add(value);
  }

  bool key(std::string& name) {
    open_.back().keys.push_back(name);
    return true;
  }

  bool end_array() {
    Json array(std::move(open_.back().values));
    open_.pop_back();
    return add(std::move(array));
  }

  bool end_object() {
    Container closed = std::move(open_.back());
    open_.pop_back();
    refuse_repeated_key(closed.keys);
    Json object = Json::object();
    auto& members = object.get_ref<Json::object_t&>();
    members.reserve(closed.keys.size());
    for (std::size_t i = 0; i < closed.keys.size(); ++i) {
      members.emplace_back(std::move(closed.keys[i]), std::move(closed.values[i]));
    }
    return add(std::move(object));
  }

  static bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                          const Json::exception& error) {
    throw std::runtime_error(error.what());
  }

 private:
  struct Container {
    os::Strings keys;  ///< An array has none.
    Json::array_t values;
  };

  /// The library copies values by recursion, so a very deep file would overflow the stack.
  bool open_container() {
    constexpr std::size_t deepest = 32;
    if (open_.size() > deepest) throw std::runtime_error("it is nested more than 32 levels deep");
    open_.emplace_back();
    return true;
  }

  /// A value of three bytes takes twenty times as much memory. No file that gpuharness writes has
  /// this many values within the limit on a file's size.
  bool add(Json value) {
    constexpr std::size_t most_in_file = 5'000'000;
    constexpr std::size_t most_in_container = 1'000'000;
    if (++values_ > most_in_file) throw std::runtime_error("it holds more than 5000000 values");
    if (open_.back().values.size() == most_in_container) {
      throw std::runtime_error("it has a list or an object of more than 1000000 entries");
    }
    open_.back().values.push_back(take_ && is_taken(value) ? Json() : std::move(value));
    return true;
  }

  bool is_taken(const Json& value) {
    open_keys_.clear();
    for (const Container& each : std::span(open_).subspan(1)) {
      if (each.keys.empty()) return false;
      open_keys_.emplace_back(each.keys.back());
    }
    return take_(open_keys_, value);
  }

  void refuse_repeated_key(const os::Strings& keys) const {
    std::vector<std::string_view> sorted(keys.begin(), keys.end());
    std::sort(sorted.begin(), sorted.end());
    const auto repeated = std::adjacent_find(sorted.begin(), sorted.end());
    if (repeated == sorted.end()) return;
    os::Strings path;
    for (const Container& outer : open_) {
      if (!outer.keys.empty()) path.push_back(os::shorten(outer.keys.back(), 60));
    }
    throw std::runtime_error(json_string(os::shorten(*repeated, 60)) + " appears twice" +
                             (path.empty() ? "" : " in " + os::join(path, " > ")));
  }

  const MemberTaker& take_;
  std::vector<std::string_view> open_keys_;
  std::vector<Container> open_{1};  ///< The first holds the document itself.
  std::size_t values_ = 0;
};

}  // namespace

Json parse_json(const std::string& text, const MemberTaker& take) {
  DocumentBuilder builder(take);
  Json::sax_parse(text, &builder);
  return builder.take_document();
}

}  // namespace gpuharness::results
