#pragma once

// What CL_PROGRAM_BINARIES returns. Applications store these, so every later release must open version 1:
//
//   "CLAROBIN", u32 version, 16-byte XXH3-128 of all that follows,
//   u8 ProgramKind, then four strings: options, bitcode, compiler identity, derived part.
//
// Integers are little-endian, and a string is a u64 length and that many bytes. The derived part means something only
// to the compiler that is named; any other makes it again from the bitcode.

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "abi/job.h"

namespace claro::abi {

/// What one build of the compiler derives from portable bitcode.
struct Derived {
  ProgramInfo info;
  std::vector<NativeCode> code;

  static auto fields(auto& self) { return std::tie(self.info, self.code); }
};

struct ProgramBinary {
  ProgramKind kind = ProgramKind::executable;
  std::string options;
  Bytes bitcode;
  std::optional<Derived> derived;
};

enum class BinaryFault { foreign, newer_version, damaged };

Bytes write_program_binary(const ProgramBinary& binary, std::string_view compiler_identity);

/// The result has a derived part only if `compiler_identity` wrote it.
std::variant<ProgramBinary, BinaryFault> read_program_binary(std::string_view bytes,
                                                             std::string_view compiler_identity);

}  // namespace claro::abi
