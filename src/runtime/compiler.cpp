#include "runtime/compiler.h"

#include <sys/wait.h>

#include <algorithm>
#include <cstring>
#include <system_error>

#include "runtime/cache.h"
#include "support/arithmetic.h"
#include "support/build_id.h"
#include "support/channel.h"
#include "support/child_process.h"
#include "support/settings.h"
#include "support/text.h"

namespace claro::runtime {
namespace {

/// The compiler watches its own time and can say more about it, so it gets this long to speak first.
constexpr std::chrono::seconds kGrace{2};

std::string compiler_path() { return install_prefix() + "/libexec/claro/claro-compiler"; }

abi::Answer failure(const auto&... parts) { return {.log = cat("error: ", parts..., "\n")}; }

uint64_t source_bytes(const CompilerWork& work) {
  const auto* job = std::get_if<abi::CompileJob>(&work);
  if (!job) return 0;
  uint64_t bytes = job->source.size();
  for (const abi::Header& header : job->headers) bytes += header.text.size();
  return bytes;
}

bool is_unchanged(const abi::FileDependency& file) {
  const std::optional<Bytes> contents = read_file(file.path);
  return file.contents == (contents ? std::optional(digest_of(*contents)) : std::nullopt);
}

std::string describe_end(std::optional<int> status) {
  if (status && WIFSIGNALED(*status))
    return cat("was ended by signal ", WTERMSIG(*status), " (", strsignal(WTERMSIG(*status)), ")");
  if (status) return cat("exited with status ", WEXITSTATUS(*status));
  return "ended";
}

abi::Answer ask(const abi::Job& job) {
  const auto [memory_bytes, seconds] = job.limits;
  const Deadline deadline =
      seconds ? std::chrono::steady_clock::now() + std::chrono::seconds(seconds) + kGrace : Deadline::max();
  ChildProcess compiler(compiler_path());
  if (send_message(compiler.socket(), encode(job), deadline))
    if (const std::optional<Bytes> reply = receive_message(compiler.socket(), deadline))
      if (std::optional<abi::Answer> answer = decode<abi::Answer>(*reply)) return std::move(*answer);

  const bool late = std::chrono::steady_clock::now() >= deadline;
  const std::string end = describe_end(compiler.stop());
  if (late)
    return failure("the compiler took longer than the limit of ", seconds, " s; ", settings::kCompileSeconds.name,
                   " raises it");
  return failure("the compiler ", end, " before it answered. It crashed, was killed, or passed a limit (",
                 settings::kCompileMib.name, "=", memory_bytes / kMiB, ", ", settings::kCompileSeconds.name, "=",
                 seconds, ").\n", compiler.output());
}

}  // namespace

const Bytes& compiler_identity() {
  static const auto& identity = *new Bytes(read_build_id(compiler_path()).value_or(""));
  return identity;
}

abi::Answer run_compiler(CompilerWork work) {
  if (const uint64_t bytes = source_bytes(work), limit = settings::kSourceMib.get(); bytes > limit * kMiB)
    return failure("the source is ", bytes, " bytes long, which is over the limit of ", limit, " MiB; ",
                   settings::kSourceMib.name, " raises it");

  const std::optional<Cache> cache = compiler_identity().empty() ? std::nullopt : Cache::from_settings();
  const Digest key = digest_of(encode(compiler_identity(), work));
  if (cache) {
    std::optional<abi::Answer> known = decode<abi::Answer>(cache->load(key).value_or(""));
    if (known && std::ranges::all_of(known->dependencies, is_unchanged)) return std::move(*known);
  }

  try {
    abi::Answer answer = ask({std::move(work), {settings::kCompileMib.get() * kMiB, settings::kCompileSeconds.get()}});
    if (cache && answer.succeeded && answer.cacheable) cache->store(key, encode(answer));
    return answer;
  } catch (const std::system_error& error) {
    return failure("cannot start ", compiler_path(), ": ", error.code().message());
  }
}

}  // namespace claro::runtime
