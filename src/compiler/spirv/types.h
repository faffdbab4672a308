#pragma once

#include "compiler/spirv/operation.h"

namespace claro::compiler::spirv {

/// Defines the type that `in` declares. False if it is no such instruction.
bool read_type(Operation& in);

/// Fails for a storage class that OpenCL lacks.
abi::AddressSpace address_space_of(spv::StorageClass storage);

}  // namespace claro::compiler::spirv
