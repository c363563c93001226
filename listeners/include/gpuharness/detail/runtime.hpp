// What the adapters call. It is not for users and may change in any release. Only plain types
// cross it, so the program may use another compiler or standard library than libgpuharness.
#pragma once

#pragma GCC visibility push(default)
namespace gpuharness {
namespace detail {

enum class Framework { gtest };
enum class Status { passed, failed, skipped };

struct Case {
  const char* name;
  const char* file;
  int line;
  int iteration;
  int seed;
};

/// Valid until the next case ends.
struct Verdict {
  const char* objection;          ///< If not null, the case must fail with this message.
  const char* const* properties;  ///< Name, value, ..., null.
};

/// Call it before main. It may start the program again under a supervisor, and then never returns.
/// `defaults` is name, value, ..., null.
void start(Framework framework, const char* const* defaults) noexcept;

void begin_program() noexcept;
void end_program() noexcept;
void begin_suite(const char* name) noexcept;
void end_suite() noexcept;
void begin_case(const Case& test) noexcept;
Verdict end_case(Status status) noexcept;

/// Any thread may call it.
void note_failure(const char* file, int line, const char* message) noexcept;

/// Asked in running order, once an iteration, of each case that the framework would run.
bool wants_case(const char* name, int iteration) noexcept;

}  // namespace detail
}  // namespace gpuharness
#pragma GCC visibility pop
