#pragma once

// The words of one instruction, and faults that name it.

#include <llvm/ADT/STLFunctionalExtras.h>

#include <stdexcept>
#include <string>

#include "abi/spirv_module.h"
#include "support/text.h"

namespace claro::compiler::spirv {

using Id = uint32_t;
using Instruction = abi::SpirvInstruction;
using Instructions = std::span<const Instruction>;
using spv::Op;

/// What is wrong with the instruction that is being read.
struct Fault : std::runtime_error {
  using runtime_error::runtime_error;
};

[[noreturn]] void fail(const auto&... words) { throw Fault(cat(words...)); }

/// Runs `work`, and turns a Fault into a std::runtime_error that names `instruction`.
void blame(const Instruction& instruction, llvm::function_ref<void()> work);

/// Empty if the set OpenCL.std has no such instruction.
std::string_view opencl_std_name(uint32_t number);

/// Reads operands in turn, and fails where they run out.
class Operands {
 public:
  explicit Operands(std::span<const uint32_t> words) : words_(words) {}

  [[nodiscard]] bool has_more() const { return !words_.empty(); }
  [[nodiscard]] std::span<const uint32_t> rest() const { return words_; }

  uint32_t word();
  Id id();
  std::string text();
  /// A number of one word, or of two if it has over 32 bits.
  uint64_t number(unsigned bits);
  template <class Enumeration>
  Enumeration literal() {
    return static_cast<Enumeration>(word());
  }

 private:
  std::span<const uint32_t> words_;
};

/// The ids that an instruction starts with. Each is 0 if its opcode has none.
struct Heading {
  Id type = 0, result = 0;
};
Heading read_heading(Op opcode, Operands& operands);

template <class Mask>
bool has_bit(uint32_t bits, Mask bit) {
  return (bits & static_cast<uint32_t>(bit)) != 0;
}

}  // namespace claro::compiler::spirv
