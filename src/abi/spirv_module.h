#pragma once

// A SPIR-V module as a row of instructions. The driver looks no deeper than this; compiler/spirv gives them meaning.

#define SPV_ENABLE_UTILITY_CODE

#include <cstdint>
#include <map>
#include <span>
#include <spirv/unified1/spirv.hpp11>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "support/encoding.h"

namespace claro::abi {

/// Claro reads SPIR-V 1.0 up to this.
constexpr uint32_t kNewestSpirvMinor = 6;

/// Whether `bytes` start with SPIR-V's magic number, in either byte order.
bool is_spirv(std::string_view bytes);

struct SpirvInstruction {
  spv::Op opcode;
  uint32_t position;  ///< of its first word in the module
  std::span<const uint32_t> operands;
};

/// By specialization id: the constant's bits, which for a Boolean are zero or not.
using SpecializationValues = std::map<uint32_t, uint64_t>;

class SpirvModule {
 public:
  /// Checks the header, the length of each instruction and that the module is one for OpenCL. A failure is the
  /// problem, which continues a sentence that starts with the module: "is cut short".
  static std::variant<SpirvModule, std::string> parse(std::string_view bytes);

  SpirvModule(SpirvModule&&) = default;
  SpirvModule& operator=(SpirvModule&&) = default;
  ~SpirvModule() = default;

  [[nodiscard]] std::span<const SpirvInstruction> instructions() const { return instructions_; }
  /// Every id is below this.
  [[nodiscard]] uint32_t id_bound() const;

  /// The bytes of each specialization constant, by its specialization id.
  [[nodiscard]] std::map<uint32_t, size_t> constant_sizes() const;
  /// The module with `values` as the defaults of those constants.
  [[nodiscard]] Bytes specialized(const SpecializationValues& values) const;

 private:
  struct Constant {
    const SpirvInstruction* definition;
    uint32_t id;
    size_t bytes;
  };

  SpirvModule() = default;

  [[nodiscard]] std::vector<Constant> specialization_constants() const;

  std::vector<uint32_t> words_;  ///< in the host's byte order
  std::vector<SpirvInstruction> instructions_;
};

}  // namespace claro::abi
