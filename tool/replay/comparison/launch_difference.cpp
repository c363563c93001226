#include "tool/replay/comparison/launch_difference.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "tool/replay/comparison/difference_text.hpp"

namespace gpuharness::replay::comparison {
namespace {

bool holds_for_repeats(const std::vector<const MemoryImage*>& images, const auto& condition) {
  return std::all_of(images.begin() + 1, images.end(),
                     [&](const MemoryImage* image) { return condition(*image); });
}

Difference difference_at(std::uint64_t launch, const MemoryImage& failing, std::uint64_t offset,
                         std::size_t width) {
  return {.launch = launch,
          .ordinal = failing.ordinal,
          .offset = offset,
          .width = width,
          .was_changed = std::memcmp(failing.before(offset), failing.after(offset), width) != 0};
}

}  // namespace

void PassedOver::add(std::uint64_t launch) {
  if (last == launch) return;
  if (count++ == 0) first = launch;
  last = launch;
}

std::optional<Difference> LaunchComparison::compare(LaunchPair pair, const LaunchImage& failing,
                                                    const LaunchImage& good) {
  pair_ = pair;
  failing_launch_ = &failing;
  good_launch_ = &good;
  counterparts_ = counterparts(failing, good);
  if (failing.cut_short || good.cut_short) cut_short_.add(pair.failing);
  std::optional<Difference> found;
  for (const MemoryImage* ours : failing.allocations) {
    const MemoryImage* theirs = counterparts_.at(ours);
    if (theirs == nullptr && !ours->overwritten.empty()) cut_short_.add(pair.failing);
    if (theirs == nullptr) continue;
    for (const Buffer& buffer : buffers_in(*ours)) {
      if ((found && !found->is_reordering) || have_same_output(*ours, *theirs, buffer.range)) {
        continue;
      }
      auto difference = compare_buffer({buffer, {ours}, {theirs}});
      if (difference && (!found || !difference->is_reordering)) found = std::move(difference);
    }
  }
  if (found) add_differing_input(*found);
  return found;
}

std::optional<Difference> LaunchComparison::compare_buffer(Versions versions) {
  const MemoryImage& failing = *versions.failing[0];
  const MemoryImage& good = *versions.good[0];
  const ElementComparison elements(versions.buffer, failing, good, tolerance_);
  const auto mismatch = elements.mismatch(failing, good);
  if (!mismatch) {
    const ElementComparison exact(versions.buffer, failing, good, 0);
    if (exact.mismatch(failing, good)) {
      (versions.buffer.format ? rounded_ : guessed_).add(pair_.failing);
    }
    return std::nullopt;
  }
  add_repeats(versions);
  const bool good_is_steady = holds_for_repeats(
      versions.good, [&](const MemoryImage& repeat) { return !elements.mismatch(repeat, good); });
  auto found = good_is_steady ? judge_in_order(versions, elements, *mismatch)
                              : judge_in_any_order(versions, elements);
  if (!found) {
    varying_.add(pair_.failing);
    return std::nullopt;
  }
  if (!versions.buffer.format) found->details.push_back(guess_text(elements.format()));
  if (versions.good.size() == 1) {
    found->details.emplace_back(
        "no second replay of the good build reached this launch, so its output may vary there too");
  }
  return found;
}

void LaunchComparison::add_repeats(Versions& versions) const {
  const auto add = [](const Build& build, const LaunchImage& first, auto& images) {
    for (LaunchSource* repeat : build.repeats) {
      const LaunchImage* launch = repeat->launch(first.number);
      const MemoryImage* image =
          launch != nullptr ? counterparts(first, *launch).at(images[0]) : nullptr;
      if (image != nullptr) images.push_back(image);
    }
  };
  add(good_, *good_launch_, versions.good);
  add(failing_, *failing_launch_, versions.failing);
}

std::optional<Difference> LaunchComparison::judge_in_order(const Versions& versions,
                                                           const ElementComparison& elements,
                                                           Mismatch mismatch) {
  const MemoryImage& failing = *versions.failing[0];
  const MemoryImage& good = *versions.good[0];
  const bool is_reordering = !elements.surplus(failing, good);
  const bool is_steady = holds_for_repeats(
      versions.failing, [&](const auto& repeat) { return !elements.mismatch(repeat, failing); });
  const bool always_differs = holds_for_repeats(versions.failing, [&](const auto& repeat) {
    return elements.mismatch(repeat, good).has_value();
  });
  // The good replays may have agreed by chance: on an order, or on what follows from one.
  if ((is_reordering && !is_steady) || (varying_.count > 0 && !always_differs)) return std::nullopt;

  const std::uint64_t offset = mismatch.offset;
  Difference found = difference_at(pair_.failing, failing, offset, elements.width());
  found.is_reordering = is_reordering;
  found.place_varies = !is_steady;
  const auto text = [&](const char* bytes) { return number_at(bytes, elements.format()); };
  found.description = fmt::format(
      "{} {} {}, {} {} in the good build", element_text(versions.buffer, offset, found.width),
      found.was_changed ? "is" : "stays", text(failing.after(offset)),
      found.was_changed ? "but" : "but becomes", text(good.after(offset)));
  if (mismatch.count > 1) {
    found.details.push_back(fmt::format("{} elements of that buffer differ{}", mismatch.count,
                                        is_reordering ? ", but only in their order" : ""));
  }
  if (!is_steady) {
    found.details.emplace_back(
        "this output varies between failing replays, and not between passing ones");
  }
  return found;
}

/// Atomics hand out places in an order that varies. The values can still be compared.
std::optional<Difference> LaunchComparison::judge_in_any_order(const Versions& versions,
                                                               const ElementComparison& elements) {
  const MemoryImage& failing = *versions.failing[0];
  const MemoryImage& good = *versions.good[0];
  const auto has_good_values = [&](const MemoryImage& image) {
    return !elements.surplus(image, good);
  };
  const auto has_other_values = [&](const MemoryImage& image) { return !has_good_values(image); };
  const auto surplus = elements.surplus(failing, good);
  if (!surplus || !holds_for_repeats(versions.good, has_good_values) ||
      !holds_for_repeats(versions.failing, has_other_values)) {
    return std::nullopt;
  }
  Difference found = difference_at(pair_.failing, failing, surplus->offset, elements.width());
  found.place_varies = true;
  found.description =
      fmt::format("{} is {}, a value that the good build writes there less often or never",
                  element_text(versions.buffer, found.offset, found.width),
                  number_at(failing.after(found.offset), elements.format()));
  found.details.push_back(fmt::format(
      "the buffer's order varies between replays, so only its values were compared, and {}",
      os::counted(surplus->count, "differs", "differ")));
  return found;
}

/// No earlier launch wrote a difference, so one in this launch's input leads to the host's code.
void LaunchComparison::add_differing_input(Difference& difference) const {
  os::Strings& details = difference.details;
  const std::string& kernel = failing_.kernel(pair_.failing);
  if (kernel == good_.kernel(pair_.good)) {
    const os::Strings lines = differing_arguments(kernel, *failing_launch_, *good_launch_);
    details.insert(details.end(), lines.begin(), lines.end());
  } else {
    details.push_back("the good build's kernel is " + os::shorten(good_.kernel(pair_.good), 200));
  }
  for (const MemoryImage* ours : failing_launch_->allocations) {
    const MemoryImage* theirs = counterparts_.at(ours);
    if (theirs == nullptr) continue;
    for (const Buffer& buffer : buffers_in(*ours)) {
      // Without a type, a difference of rounding could not be told from a real one.
      auto line = buffer.format ? difference_before({buffer, {ours}, {theirs}}) : std::nullopt;
      if (line) return details.push_back(std::move(*line));
    }
  }
}

std::optional<std::string> LaunchComparison::difference_before(Versions versions) const {
  const MemoryImage& failing = *versions.failing[0];
  const MemoryImage& good = *versions.good[0];
  const ElementComparison elements(versions.buffer, failing, good, tolerance_);
  const auto mismatch = elements.mismatch_before(failing, good);
  if (!mismatch) return std::nullopt;
  add_repeats(versions);
  const bool good_is_steady = holds_for_repeats(versions.good, [&](const MemoryImage& repeat) {
    return !elements.mismatch_before(repeat, good);
  });
  if (!good_is_steady) return std::nullopt;
  return fmt::format("before this launch, {} was already {}, but {} in the good build",
                     element_text(versions.buffer, mismatch->offset, elements.width()),
                     number_at(failing.before(mismatch->offset), elements.format()),
                     number_at(good.before(mismatch->offset), elements.format()));
}

os::Strings LaunchComparison::remarks() const {
  os::Strings lines;
  const auto add = [&](const PassedOver& launches, std::string_view text) {
    if (launches.count == 0) return;
    const std::string more = fmt::format(" and {} more", launches.count - 1);
    lines.push_back(
        fmt::format("launch {}{}: {}", launches.first, launches.count > 1 ? more : "", text));
  };
  add(varying_, "passed over output that varies between replays of one build");
  add(rounded_, "passed over floating-point differences within the tolerance");
  add(guessed_,
      "passed over differences within the tolerance, in a buffer whose type is unknown and whose "
      "bytes look like floating-point numbers");
  add(cut_short_,
      "some memory was not compared: it is past GPUHARNESS_SCAN_MB, could not be read, or has no "
      "counterpart in the good build");
  return lines;
}

}  // namespace gpuharness::replay::comparison
