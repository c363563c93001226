#include "tool/results/compact_bytes.hpp"

#include <deque>
#include <unordered_map>
#include <utility>

namespace gpuharness::results::compact {
namespace {

/// The texts that have been written more than once. It only grows.
struct SharedTexts {
  std::shared_mutex mutex;
  std::deque<std::string> texts;
  std::unordered_map<std::string_view, std::size_t> positions;
  /// The hashes of texts that have been written once lately. A text that belongs to one result
  /// would take more memory in the table than in that result's bytes.
  std::array<std::uint32_t, 1 << 14> seen_once{};

  /// Gives nothing for a text that is met for the first time.
  std::optional<std::size_t> position_of(const std::string& text) {
    if (const auto found = positions.find(text); found != positions.end()) return found->second;
    const std::uint64_t hash = std::hash<std::string>{}(text);
    const auto check = static_cast<std::uint32_t>(hash >> 32U);
    if (std::exchange(seen_once[hash % seen_once.size()], check) != check) return std::nullopt;
    texts.push_back(text);
    return positions[texts.back()] = texts.size() - 1;
  }
};

SharedTexts& shared_texts() {
  static auto* const texts = new SharedTexts;  // The thread pool may outlive other statics.
  return *texts;
}

}  // namespace

Writer::Writer() : lock_(shared_texts().mutex) {}

/// Each byte holds seven bits, and its top bit says that another byte follows.
void Writer::put_number(std::uint64_t number) {
  for (; number >= 128; number >>= 7U) bytes_ += static_cast<char>(number | 128U);
  bytes_ += static_cast<char>(number);
}

/// An odd number gives a position among the shared texts. An even one gives the text's length.
void Writer::put(const std::string& text) {
  const auto position = text.empty() ? std::nullopt : shared_texts().position_of(text);
  put_number(position ? *position * 2 + 1 : text.size() * 2);
  if (!position) bytes_ += text;
}

Reader::Reader(const std::string& bytes) : lock_(shared_texts().mutex), next_(bytes.data()) {}

void Reader::get(std::string& text) {
  const std::uint64_t number = get_number();
  if (number % 2 == 1) {
    text = shared_texts().texts[number / 2];
  } else {
    text.assign(next_, number / 2);
    next_ += number / 2;
  }
}

}  // namespace gpuharness::results::compact
