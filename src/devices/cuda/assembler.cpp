#include "devices/cuda/assembler.h"

#include <charconv>
#include <system_error>

#include "abi/assembler_job.h"
#include "abi/debugging.h"
#include "abi/gpu_kernel.h"
#include "devices/cuda/process.h"
#include "runtime/cache.h"
#include "runtime/source_paths.h"
#include "support/channel.h"
#include "support/child_process.h"
#include "support/settings.h"
#include "support/text.h"

namespace claro::cuda {
namespace {

using Outcome = abi::AssemblerAnswer::Outcome;

/// With the driver's version in its name. Empty if it is not beside libcuda.
std::string look_for_library() {
  const std::string driver = real_path(driver_path());
  return real_path(cat(driver.substr(0, driver.rfind('/') + 1), kAssemblerLibrary));
}

const std::string& library_path() {
  static const auto& path = *new std::string(look_for_library());
  return path;
}

abi::AssemblerAnswer ask(const Bytes& job, const std::string& kernel, runtime::Attempt& attempt) {
  const std::string program = install_prefix() + "/libexec/claro/claro-assembler";
  const std::chrono::seconds limit(attempt.settings.limits.seconds);
  const Deadline deadline = limit.count() != 0 ? std::chrono::steady_clock::now() + limit : Deadline::max();
  try {
    ChildProcess& assembler = attempt.start(program);
    if (send_message(assembler.socket(), job, deadline))
      if (auto answer = decode<abi::AssemblerAnswer>(receive_message(assembler.socket(), deadline).value_or("")))
        return std::move(*answer);
    if (std::chrono::steady_clock::now() >= deadline)
      throw runtime::DeviceError(cat("NVIDIA's assembler took longer for kernel '", kernel, "' than the limit of ",
                                     limit.count(), " s; ", settings::kCompileSeconds.name, " raises it"));
    const std::optional<int> status = assembler.stop();
    throw runtime::DeviceError(cat("NVIDIA's assembler ended before it had done kernel '", kernel, "' (",
                                   status ? describe_status(*status) : "no status", ")\n", assembler.output()));
  } catch (const std::system_error& error) {
    throw runtime::DeviceError(cat("cannot start ", program, ": ", error.code().message()));
  }
}

Bytes assemble(const abi::AssemblerJob& job, const std::string& kernel, runtime::Attempt& attempt) {
  const Bytes message = encode(job);
  const Digest key = digest_of(message);
  const std::optional<runtime::Cache>& cache = attempt.settings.cache;
  const runtime::Cache::Claim claim = attempt.claim(key);
  if (std::optional<Bytes> known = cache ? cache->load(key) : std::nullopt) return std::move(*known);

  abi::AssemblerAnswer answer = ask(message, kernel, attempt);
  if (answer.outcome == Outcome::refused) throw refusal(kernel, job.ptx, answer.output);
  if (cache && answer.outcome == Outcome::assembled) cache->store(key, answer.output);
  return std::move(answer.output);
}

/// Where the `asm` statement is that line `number` of `ptx` comes from; empty for any other line.
std::string_view source_of_line(std::string_view ptx, size_t number) {
  std::string_view place;
  for (; number > 0 && !ptx.empty(); --number) {
    const std::string_view line = ptx.substr(0, ptx.find('\n'));
    ptx.remove_prefix(std::min(line.size() + 1, ptx.size()));
    if (const size_t label = line.find(abi::kPtxSourceLabel); label != std::string_view::npos)
      place = line.substr(label + abi::kPtxSourceLabel.size());
    // A statement that is cut short is noticed only on the line after it.
    if (number > 2 && line.ends_with("end inline asm")) place = {};
  }
  return place;
}

}  // namespace

std::string ptx_with_paths(const abi::GpuCode& code, const std::string& kernel) {
  return abi::with_paths(code.ptx, runtime::source_paths(code.files, kernel));
}

bool has_assembler() { return !library_path().empty(); }

runtime::Variants::Assembler assembler_for(const Gpu& gpu, const abi::KernelInfo& info) {
  if (!has_assembler()) return {};
  const auto job_for = [kernel = info.name, optimizes = !info.is_unoptimized,
                        chip = cat("sm_", gpu.attribute(DeviceAttribute::major),
                                   gpu.attribute(DeviceAttribute::minor))](const Bytes& code) {
    return abi::AssemblerJob{library_path(), chip,
                             ptx_with_paths(decode<abi::GpuCode>(code).value_or(abi::GpuCode()), kernel), optimizes};
  };
  return {[job_for, kernel = info.name](const Bytes& code, runtime::Attempt& attempt) {
            return assemble(job_for(code), kernel, attempt);
          },
          [job_for](const Bytes& code, const runtime::CompileSettings& settings) {
            return settings.cache ? settings.cache->load(digest_of(encode(job_for(code)))) : std::nullopt;
          }};
}

runtime::BuildError refusal(const std::string& kernel, std::string_view ptx, std::string_view log) {
  // Its lines are like "ptxas application ptx input, line 24; error   : Not a name of any known instruction".
  constexpr std::string_view kLine = ", line ";
  std::string places;
  for (size_t at = log.find(kLine); at != std::string_view::npos; at = log.find(kLine, at + 1)) {
    const std::string_view rest = log.substr(at + kLine.size(), log.find('\n', at) - at - kLine.size());
    size_t number = 0;
    std::from_chars(rest.data(), rest.data() + rest.size(), number);
    const std::string_view place = source_of_line(ptx, number);
    if (const size_t words = rest.find(": "); !place.empty() && words != std::string_view::npos)
      places += cat(place, ": error: in this asm statement", rest.substr(words), '\n');
  }
  return runtime::BuildError(cat(places, "NVIDIA's assembler refused kernel '", kernel, "':\n", log));
}

}  // namespace claro::cuda
