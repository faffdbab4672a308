#pragma once

// What the runtime asks of claro-compiler, or of the cache of its answers.

#include "runtime/compile_queue.h"

namespace claro::runtime {

using abi::compiler_identity, abi::CompilerWork;

struct FrontEndResult {
  abi::Answer answer;
  bool is_new = false;  ///< it was not in the cache
};

/// For a CompileJob or a LinkJob.
FrontEndResult run_front_end(CompilerWork work);

/// A program's portable bitcode, which compilations in the background share with it.
struct PortableCode {
  explicit PortableCode(Bytes bytes) : bitcode(std::move(bytes)), digest(digest_of(bitcode)) {}

  const Bytes bitcode;
  const Digest digest;
};

/// It covers the compiler, and the model of processor that code is tuned for.
Digest cache_key(const PortableCode& program, const abi::CodeKey& key);

std::optional<Bytes> cached_code(const PortableCode& program, const abi::CodeKey& key, const CompileSettings& settings);

/// Throws DeviceError.
Bytes make_code(const PortableCode& program, const abi::CodeKey& key, Attempt& attempt);

}  // namespace claro::runtime
