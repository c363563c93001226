// Preloaded, this stands in for Yama: it accepts each ptracer that the process names, and prints
// it.
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdio>

extern "C" int prctl(int option, long a, long b, long c, long d) {
  constexpr int set_ptracer = 0x59616d61;  // <sys/prctl.h> declares prctl with other parameters.
  if (option != set_ptracer) return static_cast<int>(syscall(SYS_prctl, option, a, b, c, d));
  dprintf(STDOUT_FILENO, "ptracer %ld\n", a);
  return 0;
}
