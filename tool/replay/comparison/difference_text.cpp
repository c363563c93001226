#include "tool/replay/comparison/difference_text.hpp"

#include <fmt/format.h>

#include "common/os/signature.hpp"

namespace gpuharness::replay::comparison {

std::string number_at(const char* bytes, values::Format format) {
  return values::number_text(values::read_number(bytes, format), format);
}

std::string element_text(const Buffer& buffer, std::uint64_t offset, std::size_t width) {
  const auto& [pointer, argument, type, path] = *buffer.start;
  if (argument == 0) return fmt::format("element {} of an allocation", offset / width);
  if (offset < pointer) {
    return fmt::format("element {} of the allocation that argument {} points into", offset / width,
                       argument);
  }
  const bool has_name = !path.empty() && path[0] != '.' && path[0] != '[';
  const std::size_t size = buffer.members.empty() ? width : buffer.members.size();
  std::string element = fmt::format("element {} of {} in argument {}", (offset - pointer) / size,
                                    has_name ? os::shorten(path, 80) : "the buffer", argument);
  if (size == width) return element;
  return fmt::format("the number at byte {} of {}", (offset - pointer) % size, element);
}

std::string guess_text(values::Format format) {
  const char* kind = values::is_floating(format) ? "floating-point numbers" : "integers";
  return fmt::format("the buffer's type is unknown, and it was read as {}-bit {}",
                     8 * values::width_of(format), kind);
}

os::Strings differing_arguments(const std::string& kernel, const LaunchImage& failing,
                                const LaunchImage& good) {
  const os::Strings types = os::parameter_types(kernel);
  os::Strings lines;
  if (failing.arguments.size() != types.size() || good.arguments.size() != types.size()) return {};
  for (std::size_t i = 0; i < types.size(); ++i) {
    const std::string& ours = failing.arguments[i];
    const std::string& theirs = good.arguments[i];
    const auto format = values::format_of_type(types[i]);
    if (!format || ours == theirs) continue;
    if (ours.size() != values::width_of(*format) || theirs.size() != ours.size()) continue;
    lines.push_back(fmt::format("argument {} is {}, but {} in the good build", i + 1,
                                number_at(ours.data(), *format),
                                number_at(theirs.data(), *format)));
  }
  return lines;
}

}  // namespace gpuharness::replay::comparison
