#include "abi/spirv_module.h"

#include <algorithm>
#include <cstring>
#include <optional>

#include "support/text.h"

namespace claro::abi {
namespace {

using spv::Op;
using Problem = std::optional<std::string>;

constexpr size_t kWordBytes = sizeof(uint32_t), kVersionWord = 1, kBoundWord = 3, kHeaderWords = 5;
constexpr uint32_t kMostIds = 1U << 30;

uint32_t first_word(std::string_view bytes) {
  uint32_t word = 0;
  if (bytes.size() >= kWordBytes) std::memcpy(&word, bytes.data(), kWordBytes);
  return word;
}

Problem header_problem(std::span<const uint32_t> words) {
  const uint32_t major = words[kVersionWord] >> 16, minor = words[kVersionWord] >> 8 & 0xff;
  if (major != 1 || minor > kNewestSpirvMinor)
    return cat("is SPIR-V ", major, '.', minor, ", and this driver reads 1.0 to 1.", kNewestSpirvMinor);
  if (words[kBoundWord] > kMostIds) return cat("claims ", words[kBoundWord], " ids, which is over ", kMostIds);
  return std::nullopt;
}

Problem model_problem(std::span<const SpirvInstruction> instructions) {
  const auto model = std::ranges::find(instructions, Op::OpMemoryModel, &SpirvInstruction::opcode);
  if (model == instructions.end() || model->operands.size() != 2) return "has no OpMemoryModel";
  const auto addressing = static_cast<spv::AddressingModel>(model->operands[0]);
  if (addressing == spv::AddressingModel::Physical32)
    return "has 32-bit pointers (OpMemoryModel Physical32), and this driver's devices have 64";
  if (addressing != spv::AddressingModel::Physical64 ||
      static_cast<spv::MemoryModel>(model->operands[1]) != spv::MemoryModel::OpenCL)
    return "is not for OpenCL: its OpMemoryModel is not Physical64 OpenCL, as in a shader for Vulkan";
  return std::nullopt;
}

bool ends_in_function(std::span<const SpirvInstruction> instructions) {
  const auto count = [&](Op opcode) { return std::ranges::count(instructions, opcode, &SpirvInstruction::opcode); };
  return count(Op::OpFunction) > count(Op::OpFunctionEnd);
}

uint32_t head_of(Op opcode, size_t operands) {
  return static_cast<uint32_t>(operands + 1) << spv::WordCountShift | static_cast<uint32_t>(opcode);
}

}  // namespace

bool is_spirv(std::string_view bytes) {
  return first_word(bytes) == spv::MagicNumber || first_word(bytes) == __builtin_bswap32(spv::MagicNumber);
}

std::variant<SpirvModule, std::string> SpirvModule::parse(std::string_view bytes) {
  if (!is_spirv(bytes)) return "is not SPIR-V: it does not start with the magic number";
  if (bytes.size() % kWordBytes != 0) return "is cut short: its length is no multiple of 4";
  if (bytes.size() < kHeaderWords * kWordBytes) return "is cut short within its header";
  if (bytes.size() / kWordBytes > UINT32_MAX) return "is longer than 16 GiB";

  SpirvModule module;
  std::vector<uint32_t>& words = module.words_;
  words.resize(bytes.size() / kWordBytes);
  std::memcpy(words.data(), bytes.data(), bytes.size());
  if (words.front() != spv::MagicNumber)
    for (uint32_t& word : words) word = __builtin_bswap32(word);
  if (Problem problem = header_problem(words)) return std::move(*problem);

  for (uint32_t position = kHeaderWords; position < words.size();) {
    const uint32_t length = words[position] >> spv::WordCountShift, opcode = words[position] & spv::OpCodeMask;
    if (length == 0) return cat("is damaged: the instruction at word ", position, " has a length of 0");
    if (length > words.size() - position)
      return cat("is cut short within the instruction at word ", position, " (opcode ", opcode, ')');
    module.instructions_.push_back(
        {static_cast<Op>(opcode), position, std::span(words).subspan(position + 1, length - 1)});
    position += length;
  }
  if (Problem problem = model_problem(module.instructions_)) return std::move(*problem);
  if (ends_in_function(module.instructions_)) return "is cut short: a function has no OpFunctionEnd";
  return module;
}

uint32_t SpirvModule::id_bound() const { return words_[kBoundWord]; }

std::vector<SpirvModule::Constant> SpirvModule::specialization_constants() const {
  std::map<uint32_t, uint32_t> specialization_ids, type_bytes;
  std::vector<Constant> constants;
  for (const SpirvInstruction& instruction : instructions_) {
    const Op opcode = instruction.opcode;
    const std::span<const uint32_t> operands = instruction.operands;
    if (operands.size() < 2) continue;
    const auto add = [&](size_t bytes) {
      if (const auto id = specialization_ids.find(operands[1]); id != specialization_ids.end())
        constants.push_back({&instruction, id->second, bytes});
    };
    if (opcode == Op::OpDecorate && operands.size() == 3 &&
        static_cast<spv::Decoration>(operands[1]) == spv::Decoration::SpecId) {
      specialization_ids[operands[0]] = operands[2];
    } else if (opcode == Op::OpGroupDecorate && specialization_ids.contains(operands[0])) {
      for (const uint32_t target : operands.subspan(1)) specialization_ids[target] = specialization_ids[operands[0]];
    } else if (opcode == Op::OpTypeInt || opcode == Op::OpTypeFloat) {
      type_bytes[operands[0]] = (operands[1] + 7) / 8;
    } else if (opcode == Op::OpSpecConstantTrue || opcode == Op::OpSpecConstantFalse) {
      add(1);
    } else if (opcode == Op::OpSpecConstant) {
      const size_t bytes = type_bytes[operands[0]];
      if (bytes != 0 && bytes <= sizeof(uint64_t) && bytes <= (operands.size() - 2) * kWordBytes) add(bytes);
    }
  }
  return constants;
}

std::map<uint32_t, size_t> SpirvModule::constant_sizes() const {
  std::map<uint32_t, size_t> sizes;
  for (const Constant& constant : specialization_constants()) sizes.try_emplace(constant.id, constant.bytes);
  return sizes;
}

Bytes SpirvModule::specialized(const SpecializationValues& values) const {
  std::vector<uint32_t> words = words_;
  for (const auto& [definition, id, bytes] : specialization_constants()) {
    const auto value = values.find(id);
    if (value == values.end()) continue;
    uint32_t* head = &words[definition->position];
    if (definition->opcode != Op::OpSpecConstant) {
      *head = head_of(value->second ? Op::OpSpecConstantTrue : Op::OpSpecConstantFalse, definition->operands.size());
      continue;
    }
    uint32_t* literal = head + 3;  // after the type and the id
    literal[0] = static_cast<uint32_t>(value->second);
    if (bytes > kWordBytes) literal[1] = value->second >> 32;
  }
  return {reinterpret_cast<const char*>(words.data()), words.size() * kWordBytes};
}

}  // namespace claro::abi
