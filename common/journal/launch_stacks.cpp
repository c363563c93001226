#include "common/journal/launch_stacks.hpp"

#include <unordered_map>
#include <utility>

#include "common/os/call_path.hpp"
#include "common/os/python_stack.hpp"

namespace gpuharness::journal {
namespace {

std::uint64_t extend_path_key(std::uint64_t key, const void* place, std::uint64_t value) {
  return os::extend_stack_key(os::extend_stack_key(key, reinterpret_cast<std::uintptr_t>(place)),
                              value);
}

}  // namespace

struct LaunchStacks::KnownPath {
  os::CallPath calls;
  TextId text;
};

/// The first path to a kernel at some depth of the stack has a key made of those two. If a later
/// path differs from it, the first word that differs extends the key, and so on. A launch is thus
/// compared with one path for each fork on its way, however many lines launch that kernel.
struct LaunchStacks::ThreadPaths {
  ScopeId scope = 0;
  std::unordered_map<std::uint64_t, KnownPath> by_key;
  std::unordered_map<std::uint64_t, TextId> by_python_key;
};

LaunchStacks::LaunchStacks(Writer& journal)
    : journal_(journal), has_key_(pthread_key_create(&thread_paths_, [](void* paths) {
                                    delete static_cast<ThreadPaths*>(paths);
                                  }) == 0) {}

LaunchStacks::~LaunchStacks() {
  if (!has_key_) return;
  delete static_cast<ThreadPaths*>(pthread_getspecific(thread_paths_));
  pthread_key_delete(thread_paths_);
}

LaunchStacks::ThreadPaths* LaunchStacks::paths_of_this_thread() {
  if (!has_key_) return nullptr;
  auto* paths = static_cast<ThreadPaths*>(pthread_getspecific(thread_paths_));
  if (paths == nullptr) {
    paths = new ThreadPaths;
    pthread_setspecific(thread_paths_, paths);
  }
  if (const ScopeId scope = journal_.scope(); std::exchange(paths->scope, scope) != scope) {
    // The cases of a parametrised test share their paths. Python's code objects come and go.
    if (paths->by_key.size() > unwindings_per_scope) paths->by_key = {};
    paths->by_python_key.clear();
  }
  return paths;
}

bool LaunchStacks::may_unwind(std::uint64_t launch_number) {
  const ScopeId scope = journal_.scope();
  if (counted_scope_ != scope && counted_scope_.exchange(scope) != scope) unwindings_ = 0;
  if (unwindings_ >= unwindings_per_scope + launch_number / launches_per_unwinding) return false;
  ++unwindings_;
  return true;
}

[[gnu::noinline]] TextId LaunchStacks::learn(const void* frame, ThreadPaths& known,
                                             std::uint64_t key, KnownPath* nearest) {
  os::CallPath calls(frame);
  if (!calls.can_be_recognised()) return journal_.intern(texts_.of(calls.return_addresses()));
  if (nearest != nullptr && nearest->calls.return_addresses() == calls.return_addresses()) {
    // The word that changed was a variable that happened to look like a frame pointer.
    nearest->calls = std::move(calls);
    return nearest->text;
  }
  const TextId text = journal_.intern(texts_.of(calls.return_addresses()));
  known.by_key.insert_or_assign(key, KnownPath{std::move(calls), text});
  return text;
}

[[gnu::noinline]] TextId LaunchStacks::of(const Launch& launch) {
  ThreadPaths* known = journal_.is_open() ? paths_of_this_thread() : nullptr;
  if (known == nullptr) return 0;
  if (const std::uint64_t python_key = os::python_stack_key()) {
    TextId& text = known->by_python_key[python_key];
    if (text == 0 && may_unwind(launch.number))
      text = journal_.intern(os::stack_text(os::python_stack()));
    return text;
  }
  const void* frame = __builtin_frame_address(0);
  std::uint64_t key = extend_path_key(0, frame, launch.name);
  KnownPath* nearest = nullptr;
  for (auto found = known->by_key.find(key); found != known->by_key.end();
       found = known->by_key.find(key)) {
    nearest = &found->second;
    const os::CallPath::Word change = nearest->calls.first_change();
    if (change.place == nullptr) return nearest->text;
    key = extend_path_key(key, change.place, change.value);
  }
  // The result is volatile to prevent a tail call, which would end the frame that is unwound from.
  const volatile TextId text = may_unwind(launch.number) ? learn(frame, *known, key, nearest) : 0;
  return text;
}

}  // namespace gpuharness::journal
