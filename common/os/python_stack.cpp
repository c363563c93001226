#include "common/os/python_stack.hpp"

#include <dlfcn.h>

#include <cstring>

#include "common/os/call_path.hpp"
#include "common/os/file.hpp"

namespace gpuharness::os {
namespace {

/// None of these functions allocates or counts references, so none needs the GIL.
struct PythonInterpreter {
  PythonLayout layout;
  const char* (*thread_state)();
  int (*line_at)(const char* code, int offset);
  std::ptrdiff_t (*text_length)(const char* text);
  char32_t (*character_at)(const char* text, std::ptrdiff_t index);
  const char* code_type;
};

const PythonInterpreter* python_interpreter = nullptr;

const char* python_pointer_at(const char* object, int offset) {
  const char* pointer = nullptr;
  std::memcpy(static_cast<void*>(&pointer), object + offset, sizeof pointer);
  return pointer;
}

/// Calls `visit` with the code object and the instruction of each frame, until it returns false.
void visit_python_frames(const auto& visit) {
  constexpr int most_frames = 64;
  const PythonLayout& layout = python_interpreter->layout;
  const char* thread = python_interpreter->thread_state();
  const char* frame =
      thread != nullptr ? python_pointer_at(thread, layout.thread_to_frame) : nullptr;
  if (frame != nullptr && layout.through_cframe >= 0)
    frame = python_pointer_at(frame, layout.through_cframe);
  for (int depth = 0; frame != nullptr && depth < most_frames; ++depth) {
    const char* code = python_pointer_at(frame, layout.frame_to_code);
    // From Python 3.14 on, the lowest bits of this pointer are flags.
    code -= reinterpret_cast<std::uintptr_t>(code) % alignof(void*);
    const bool is_code = code != nullptr && python_pointer_at(code, layout.object_to_type) ==
                                                python_interpreter->code_type;
    if (is_code && !visit(code, python_pointer_at(frame, layout.frame_to_instruction))) return;
    frame = python_pointer_at(frame, layout.frame_to_caller);
  }
}

/// Python's own conversion to UTF-8 may allocate.
std::string python_text(const char* object) {
  std::u32string characters;
  for (std::ptrdiff_t i = 0, length = python_interpreter->text_length(object); i < length; ++i) {
    const char32_t character = python_interpreter->character_at(object, i);
    const bool is_surrogate = character >= 0xd800 && character < 0xe000;
    characters += is_surrogate ? U'?' : character;
  }
  return Path(characters).string();
}

template <class Pointer>
bool find_in_python(Pointer& pointer, const char* name) {
  pointer = reinterpret_cast<Pointer>(dlsym(RTLD_DEFAULT, name));
  return pointer != nullptr;
}

}  // namespace

void follow_python_frames(const PythonLayout& layout) {
  static PythonInterpreter found{layout};
  if (find_in_python(found.thread_state, "PyGILState_GetThisThreadState") &&
      find_in_python(found.line_at, "PyCode_Addr2Line") &&
      find_in_python(found.text_length, "PyUnicode_GetLength") &&
      find_in_python(found.character_at, "PyUnicode_ReadChar") &&
      find_in_python(found.code_type, "PyCode_Type"))
    python_interpreter = &found;
}

std::uint64_t python_stack_key() {
  if (python_interpreter == nullptr) return 0;
  std::uint64_t key = 0;
  visit_python_frames([&](const char* code, const char* instruction) {
    // Generated code may take the place of code that has been freed, so the file counts too.
    const char* file = python_pointer_at(code, python_interpreter->layout.code_to_file);
    for (const char* word : {instruction, file})
      key = extend_stack_key(key, reinterpret_cast<std::uintptr_t>(word));
    return true;
  });
  return key;
}

Stack python_stack() {
  const PythonLayout& layout = python_interpreter->layout;
  Stack stack;
  visit_python_frames([&](const char* code, const char* instruction) {
    const std::string file = python_text(python_pointer_at(code, layout.code_to_file));
    if (file.find("/_pytest/") != std::string::npos) return false;
    const auto offset = static_cast<int>(instruction - code - layout.code_to_instructions);
    const int line = python_interpreter->line_at(code, offset);
    if (line > 0 && !file.starts_with('<')) {
      stack.push_back({file, 0, python_text(python_pointer_at(code, layout.code_to_name)), file,
                       static_cast<std::uint32_t>(line)});
    }
    return true;
  });
  return stack;
}

}  // namespace gpuharness::os
