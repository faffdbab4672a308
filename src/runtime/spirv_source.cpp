#include "runtime/spirv_source.h"

#include <cstring>

#include "abi/spirv_module.h"

namespace claro::runtime {

std::optional<size_t> SpirvSource::constant_size(uint32_t id) const {
  const auto found = sizes_.find(id);
  return found != sizes_.end() ? std::optional(found->second) : std::nullopt;
}

void SpirvSource::set_constant(uint32_t id, const void* value) {
  uint64_t bits = 0;
  std::memcpy(&bits, value, sizes_.at(id));
  values_[id] = bits;
}

Bytes SpirvSource::specialized() const {
  return values_.empty() ? module_ : std::get<abi::SpirvModule>(abi::SpirvModule::parse(module_)).specialized(values_);
}

}  // namespace claro::runtime
