#include "runtime/compiler.h"

#include <algorithm>

#include "runtime/cache.h"
#include "support/arithmetic.h"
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

abi::Answer run_compiler(CompilerWork work) {
  if (const uint64_t bytes = source_bytes(work), limit = settings::kSourceMib.get(); bytes > limit * kMiB)
    return {.log = cat("error: the source is ", bytes, " bytes long, which is over the limit of ", limit, " MiB; ",
                       settings::kSourceMib.name, " raises it\n")};

  const std::optional<Cache> cache = compiler_identity().empty() ? std::nullopt : Cache::from_settings();
  const Digest key = digest_of(encode(compiler_identity(), work));
  if (cache) {
    std::optional<abi::Answer> known = decode<abi::Answer>(cache->load(key).value_or(""));
    if (known && std::ranges::all_of(known->dependencies, is_unchanged)) return std::move(*known);
  }

  abi::Answer answer = abi::ask_compiler(std::move(work));
  if (cache && answer.succeeded && answer.cacheable) cache->store(key, encode(answer));
  return answer;
}

}  // namespace claro::runtime
