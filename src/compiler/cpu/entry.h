#pragma once

#include "abi/cpu_kernel.h"
#include "abi/program_info.h"
#include "compiler/cpu/region_code.h"
#include "compiler/cpu/regions.h"

namespace claro::compiler {

constexpr llvm::StringLiteral kEntryName = "claro.entry";

/// The bytes between one vector's part of the arena and the next.
uint64_t arena_stride(const Regions& regions);

/// Makes the abi::CpuEntry: for each group, it runs region after region, each in a loop over the group's vectors.
llvm::Function* make_entry(const Regions& regions, llvm::ArrayRef<RegionCode> code, const abi::KernelInfo& info,
                           const abi::CpuVariant& variant);

}  // namespace claro::compiler
