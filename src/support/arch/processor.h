#pragma once

// What there is to know of an x86-64 processor.

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace claro::arch {

struct InstructionSet {
  std::string_view name;
  uint32_t vector_bytes;
};

/// From the least capable to the most.
inline constexpr auto kInstructionSets =
    std::to_array<InstructionSet>({{"x86-64", 16}, {"x86-64-v2", 16}, {"x86-64-v3", 32}, {"x86-64-v4", 64}});

constexpr uint16_t kElfMachine = 62;

/// How many of kInstructionSets this processor has.
size_t supported_instruction_sets();

/// Its maker's PCI id, or 0.
uint32_t vendor_id();

/// Tells its model from those for which other code is best.
uint32_t model_number();

/// An ordinary store first reads its line, which is of no use to a copy that is larger than the caches.
void copy_past_cache(std::byte* to, const std::byte* from, size_t bytes);

/// Makes `count` independent multiply-adds, in the widest registers. Expects `has_multiply_add`.
void multiply_add(double count);
bool has_multiply_add();

/// a = b + 3 * c
void triad(float* a, const float* b, const float* c, size_t count);

}  // namespace claro::arch
