#include "devices/cpu/perf_map.h"

#include <fcntl.h>
#include <unistd.h>

#include "support/cancellation.h"
#include "support/files.h"
#include "support/settings.h"
#include "support/text.h"

namespace claro::cpu {

void add_to_perf_map(std::span<const std::byte> code, std::string_view kernel) {
  if (settings::kPerfMap.get() == 0) return;
  const DeferCancellation deferred;
  // The profilers fix the name, and other compilers in the process may be adding to the same file.
  const FileDescriptor map(open(cat("/tmp/perf-", getpid(), ".map").c_str(),
                                O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600));
  const auto digits = [](uint64_t number) { return hex(number).substr(2); };
  const std::string line =
      cat(digits(reinterpret_cast<uintptr_t>(code.data())), ' ', digits(code.size()), ' ', kernel, '\n');
  if (map) std::ignore = write(map.get(), line.data(), line.size());
}

}  // namespace claro::cpu
