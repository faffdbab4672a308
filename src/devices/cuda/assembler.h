#pragma once

#include "abi/gpu_kernel.h"
#include "devices/cuda/gpu.h"
#include "runtime/variants.h"
#include "support/encoding.h"

namespace claro::cuda {

/// The PTX as NVIDIA's tools need it: its lines name files that they can read.
std::string ptx_with_paths(const abi::GpuCode& code, const std::string& kernel);

/// Whether NVIDIA's driver has its assembler where Claro can find it.
bool has_assembler();

/// It gives a kernel's machine code, from the cache or from claro-assembler, or else nothing. It does not enter CUDA.
runtime::Variants::Assembler assembler_for(const Gpu& gpu, const abi::KernelInfo& info);

/// For the assembler's `log` about `ptx`. Its complaints about `asm` statements get their places in the source.
runtime::BuildError refusal(const std::string& kernel, std::string_view ptx, std::string_view log);

}  // namespace claro::cuda
