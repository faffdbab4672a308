#pragma once

#include "abi/cpu_kernel.h"
#include "abi/program_info.h"
#include "compiler/cpu/regions.h"

namespace claro::compiler {

constexpr llvm::StringLiteral kEntryName = "claro.entry";

/// A region's code for one vector. With partial vectors `masked` exists, and `whole` may be left out to save time.
struct RegionCode {
  llvm::Function *whole = nullptr, *masked = nullptr;
};

/// The bytes between one vector's part of the arena and the next.
uint64_t arena_stride(const Regions& regions);

/// Makes the abi::CpuEntry: for each group, it runs region after region, each in a loop over the group's vectors.
llvm::Function* make_entry(const Regions& regions, llvm::ArrayRef<RegionCode> code, const abi::KernelInfo& info,
                           const abi::CpuVariant& variant);

}  // namespace claro::compiler
