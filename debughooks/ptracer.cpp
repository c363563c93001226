#include "debughooks/ptracer.hpp"

#include <dlfcn.h>
#include <sys/prctl.h>

#include <atomic>

#include "harness/intercept/elf_symbols.hpp"

namespace gpuharness::debughooks {
namespace {

using PrctlArgument = unsigned long;
using Prctl = int (*)(int, ...);

std::atomic<PrctlArgument> programs_ptracer{0};

/// The first call comes before prctl is redirected.
Prctl original_prctl() {
  static const auto original = reinterpret_cast<Prctl>(dlsym(RTLD_DEFAULT, "prctl"));
  return original;
}

int observe_prctl(int option, PrctlArgument a, PrctlArgument b, PrctlArgument c, PrctlArgument d) {
  const int result = original_prctl()(option, a, b, c, d);
  if (option == PR_SET_PTRACER && result == 0) programs_ptracer = a;
  return result;
}

/// A program that lets anyone attach needs no further grant, and its peers rely on the one it has.
void set_ptracer_unless_anyone_may_attach(PrctlArgument ptracer) {
  if (static_cast<pid_t>(programs_ptracer) == PtracerGrant::anyone) return;
  original_prctl()(PR_SET_PTRACER, ptracer, 0UL, 0UL, 0UL);
}

}  // namespace

void remember_programs_ptracer() {
  intercept::redirect_symbol("prctl", reinterpret_cast<void*>(original_prctl()),
                             reinterpret_cast<void*>(&observe_prctl));
}

PtracerGrant::PtracerGrant(pid_t ptracer) {
  set_ptracer_unless_anyone_may_attach(ptracer == anyone ? PR_SET_PTRACER_ANY : ptracer);
}

PtracerGrant::~PtracerGrant() { set_ptracer_unless_anyone_may_attach(programs_ptracer); }

}  // namespace gpuharness::debughooks
