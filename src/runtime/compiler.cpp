#include "runtime/compiler.h"

#include <algorithm>

#include "runtime/device.h"
#include "support/arch/processor.h"
#include "support/arithmetic.h"
#include "support/cancellation.h"
#include "support/files.h"
#include "support/settings.h"
#include "support/text.h"

namespace claro::runtime {
namespace {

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

}  // namespace

FrontEndResult run_front_end(CompilerWork work) {
  if (const uint64_t bytes = source_bytes(work), limit = settings::kSourceMib.get(); bytes > limit * kMiB)
    return {{.log = cat("error: the source is ", bytes, " bytes long, which is over the limit of ", limit, " MiB; ",
                        settings::kSourceMib.name, " raises it\n")}};

  const CompileSettings settings;
  const Digest key = digest_of(encode(compiler_identity(), work));
  if (settings.cache) {
    std::optional<abi::Answer> known = decode<abi::Answer>(settings.cache->load(key).value_or(""));
    if (known && std::ranges::all_of(known->dependencies, is_unchanged)) return {std::move(*known)};
  }

  const DeferCancellation deferred;
  if (const auto* job = std::get_if<abi::CompileJob>(&work); job && job->output == abi::ProgramKind::executable)
    prepare_compiler(job->target.name);
  abi::Answer answer = Attempt(settings, Urgency::awaited).ask_compiler(std::move(work));
  if (settings.cache && answer.succeeded && answer.cacheable) settings.cache->store(key, encode(answer));
  return {std::move(answer), true};
}

Digest cache_key(const PortableCode& program, const abi::CodeKey& key) {
  return digest_of(encode(compiler_identity(), arch::model_number(), program.digest, key));
}

std::optional<Bytes> cached_code(const PortableCode& program, const abi::CodeKey& key,
                                 const CompileSettings& settings) {
  return settings.cache ? settings.cache->load(cache_key(program, key)) : std::nullopt;
}

Bytes make_code(const PortableCode& program, const abi::CodeKey& key, Attempt& attempt) {
  const Cache::Claim claim = attempt.claim(cache_key(program, key));
  if (std::optional<Bytes> known = cached_code(program, key, attempt.settings)) return std::move(*known);
  abi::Answer answer = attempt.ask_compiler(abi::CodeJob{program.bitcode, key});
  if (!answer.succeeded || answer.code.empty())
    throw DeviceError(cat("native code for kernel '", key.kernel, "' could not be made:\n", answer.log));
  if (attempt.settings.cache) attempt.settings.cache->store(cache_key(program, key), answer.code.front().code);
  return std::move(answer.code.front().code);
}

}  // namespace claro::runtime
