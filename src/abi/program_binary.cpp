#include "abi/program_binary.h"

#include "support/checksum.h"

namespace claro::abi {
namespace {

constexpr std::string_view kMagic = "CLAROBIN";
constexpr uint32_t kVersion = 1;

struct Version1 {
  ProgramKind kind{};
  std::string options;
  Bytes bitcode, compiler_identity, derived;

  static auto fields(auto& self) {
    return std::tie(self.kind, self.options, self.bitcode, self.compiler_identity, self.derived);
  }
};

}  // namespace

Bytes write_program_binary(const ProgramBinary& binary, std::string_view compiler_identity) {
  const Version1 body{binary.kind, binary.options, binary.bitcode, Bytes(compiler_identity),
                      binary.derived ? encode(*binary.derived) : Bytes()};
  return Bytes(kMagic) + encode(kVersion) + with_checksum(encode(body));
}

std::variant<ProgramBinary, BinaryFault> read_program_binary(std::string_view bytes,
                                                             std::string_view compiler_identity) {
  if (!bytes.starts_with(kMagic)) return kMagic.starts_with(bytes) ? BinaryFault::damaged : BinaryFault::foreign;
  bytes.remove_prefix(kMagic.size());
  const uint32_t version = decode<uint32_t>(bytes.substr(0, sizeof kVersion)).value_or(0);
  if (version != kVersion) return version > kVersion ? BinaryFault::newer_version : BinaryFault::damaged;

  std::optional<Version1> body = decode<Version1>(verified_payload(bytes.substr(sizeof kVersion)).value_or(""));
  if (!body || body->kind > ProgramKind::executable) return BinaryFault::damaged;
  return ProgramBinary{body->kind, std::move(body->options), std::move(body->bitcode),
                       body->compiler_identity == compiler_identity ? decode<Derived>(body->derived) : std::nullopt};
}

}  // namespace claro::abi
