#include "compiler/spirv/instruction.h"

#include <algorithm>

namespace claro::compiler::spirv {
namespace {

struct Name {
  uint32_t number;
  const char* text;
};

constexpr Name kCoreNames[] = {
#include "core_names.inc"
};

constexpr Name kOpenClNames[] = {
#include "opencl_std_names.inc"
};

std::string_view name_in(std::span<const Name> names, uint32_t number) {
  const auto found = std::ranges::find(names, number, &Name::number);
  return found != names.end() ? found->text : "";
}

/// "%7 = OpIAdd at word 40"
std::string describe(const Instruction& instruction) {
  const auto number = static_cast<uint32_t>(instruction.opcode);
  const std::string_view name = name_in(kCoreNames, number);
  bool has_result = false, has_type = false;
  spv::HasResultAndType(instruction.opcode, &has_result, &has_type);
  const size_t result = has_type ? 1 : 0;
  return cat(has_result && result < instruction.operands.size() ? cat('%', instruction.operands[result], " = ") : "",
             name.empty() ? cat("opcode ", number) : std::string(name), " at word ", instruction.position);
}

}  // namespace

void blame(const Instruction& instruction, llvm::function_ref<void()> work) {
  try {
    work();
  } catch (const Fault& fault) {
    throw std::runtime_error(cat("SPIR-V instruction ", describe(instruction), ": ", printable(fault.what())));
  }
}

std::string_view opencl_std_name(uint32_t number) { return name_in(kOpenClNames, number); }

uint32_t Operands::word() {
  if (words_.empty()) fail("it has too few operands");
  const uint32_t first = words_.front();
  words_ = words_.subspan(1);
  return first;
}

Id Operands::id() {
  const Id id = word();
  // LLVM's maps keep the largest numbers for themselves.
  if (id == 0 || id > INT32_MAX) fail(id, " is not an id");
  return id;
}

std::string Operands::text() {
  for (std::string text;;) {
    uint32_t characters = word();
    for (size_t index = 0; index < sizeof characters; ++index, characters >>= 8) {
      if ((characters & 0xff) == 0) return text;
      text += static_cast<char>(characters);
    }
  }
}

uint64_t Operands::number(unsigned bits) {
  const uint64_t low = word();
  const uint64_t all = bits > 32 ? low | uint64_t{word()} << 32 : low;
  return bits < 64 ? all & ((uint64_t{1} << bits) - 1) : all;
}

Heading read_heading(Op opcode, Operands& operands) {
  bool has_result = false, has_type = false;
  spv::HasResultAndType(opcode, &has_result, &has_type);
  return {.type = has_type ? operands.id() : 0, .result = has_result ? operands.id() : 0};
}

}  // namespace claro::compiler::spirv
