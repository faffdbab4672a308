// Debian's archives of LLVM, libstdc++ and libarchive call these, which would need a glibc after 2.34. The linker sends
// the calls here (CLARO_GLIBC_STAND_INS).

#include <sys/random.h>

#include <cerrno>
#include <cmath>
#include <cstdint>
#include <cstdlib>

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" void __wrap_arc4random_buf(void* start, size_t bytes) {
  for (size_t done = 0; done < bytes;) {
    const ssize_t more = getrandom(static_cast<char*>(start) + done, bytes - done, 0);
    if (more < 0 && errno != EINTR) std::abort();
    if (more > 0) done += more;
  }
}

extern "C" uint32_t __wrap_arc4random() {
  uint32_t value = 0;
  __wrap_arc4random_buf(&value, sizeof value);
  return value;
}

extern "C" double __wrap_hypot(double x, double y) { return static_cast<double>(hypotl(x, y)); }
// NOLINTEND(bugprone-reserved-identifier)
