#pragma once

// What a kernel's launches have in common, so that its code can count on it. Nothing here touches a GPU.

#include "devices/cuda/code.h"

namespace claro::cuda {

/// All that code made for this one launch could assume.
abi::GpuVariant variant_for(const runtime::Launch& launch, const abi::KernelInfo& kernel,
                            const runtime::Device& device);
/// What `variant_for` would give if `kernel` ran like `launched`: over the same range, and with the same values for
/// integers of the same names. Empty if the two are too unlike.
std::optional<abi::GpuVariant> guess_variant(const abi::KernelInfo& kernel, const runtime::Launch& like,
                                             const abi::KernelInfo& launched, const runtime::Device& device);

/// Whether code that assumes `variant` can run `launch`.
bool serves(const abi::GpuVariant& variant, const runtime::Launch& launch, const abi::KernelInfo& kernel,
            const runtime::Device& device);

/// Forms of `code` that may be faster, the likeliest first.
std::vector<abi::GpuVariant> other_forms(const Code& code);

/// Drops from `variant` what does not hold for `other`.
void weaken(abi::GpuVariant& variant, const abi::GpuVariant& other);

}  // namespace claro::cuda
