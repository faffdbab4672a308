#include "abi/compiler_process.h"

#include <sys/wait.h>

#include <cstring>
#include <system_error>

#include "support/arithmetic.h"
#include "support/build_id.h"
#include "support/channel.h"
#include "support/child_process.h"
#include "support/settings.h"
#include "support/text.h"

namespace claro::abi {
namespace {

/// The compiler watches its own time and can say more about it, so it gets this long to speak first.
constexpr std::chrono::seconds kGrace{2};

Answer failure(const auto&... parts) { return {.log = cat("error: ", parts..., "\n")}; }

std::string describe_end(std::optional<int> status) {
  if (status && WIFSIGNALED(*status))
    return cat("was ended by signal ", WTERMSIG(*status), " (", strsignal(WTERMSIG(*status)), ")");
  if (status) return cat("exited with status ", WEXITSTATUS(*status));
  return "ended";
}

}  // namespace

Answer ask_compiler(ChildProcess& compiler, const Job& job) {
  const auto [memory_bytes, seconds] = job.limits;
  const Deadline deadline =
      seconds ? std::chrono::steady_clock::now() + std::chrono::seconds(seconds) + kGrace : Deadline::max();
  if (send_message(compiler.socket(), encode(job), deadline))
    if (const std::optional<Bytes> reply = receive_message(compiler.socket(), deadline))
      if (std::optional<Answer> answer = decode<Answer>(*reply)) return std::move(*answer);

  const bool late = std::chrono::steady_clock::now() >= deadline;
  const std::string end = describe_end(compiler.stop());
  if (late)
    return failure("the compiler took longer than the limit of ", seconds, " s; ", settings::kCompileSeconds.name,
                   " raises it");
  Answer missing = failure("the compiler ", end, " before it answered. It crashed, was killed, or passed a limit (",
                           settings::kCompileMib.name, "=", memory_bytes / kMiB, ", ", settings::kCompileSeconds.name,
                           "=", seconds, ").\n", compiler.output());
  missing.is_missing = true;
  return missing;
}

std::string compiler_path() { return install_prefix() + "/libexec/claro/claro-compiler"; }

const Bytes& compiler_identity() {
  static const auto& identity = *new Bytes(read_build_id(compiler_path()).value_or(""));
  return identity;
}

JobLimits limits_from_settings() { return {settings::kCompileMib.get() * kMiB, settings::kCompileSeconds.get()}; }

Answer without_compiler(const std::error_code& error) {
  return failure("cannot start ", compiler_path(), ": ", error.message());
}

Answer ask_compiler(CompilerWork work) {
  try {
    ChildProcess compiler(compiler_path());
    return ask_compiler(compiler, {std::move(work), limits_from_settings()});
  } catch (const std::system_error& error) {
    return without_compiler(error.code());
  }
}

}  // namespace claro::abi
