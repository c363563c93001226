#include "tool/debugger/user_script.hpp"

#include <stdexcept>

namespace gpuharness::debugger {

std::string read_user_script(const os::Path& file) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  const std::string content = os::read_file(file);
  std::string_view text = content;
  if (text.find('\0') != std::string_view::npos) {
    throw std::runtime_error(file.string() + " is not UTF-8 text; save it as that");
  }
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());

  std::string script;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text.substr(i).starts_with("\r\n")) continue;
    script += text[i] == '\r' ? '\n' : text[i];
  }
  return script;
}

}  // namespace gpuharness::debugger
