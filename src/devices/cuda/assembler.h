#pragma once

#include <optional>

#include "devices/cuda/gpu.h"
#include "runtime/device.h"
#include "support/encoding.h"

namespace claro::cuda {

/// The machine code for a kernel's `ptx`, from the cache or from claro-assembler. Empty if NVIDIA's driver has its
/// assembler where Claro cannot find it. Throws runtime::DeviceError.
std::optional<Bytes> assemble(const Gpu& gpu, const std::string& kernel, const std::string& ptx);

/// For the assembler's `log` about `ptx`. Its complaints about `asm` statements get their places in the source.
runtime::BuildError refusal(const std::string& kernel, std::string_view ptx, std::string_view log);

}  // namespace claro::cuda
