#include "api/device_address.h"

#include "api/argument_calls.h"
#include "rules/platform.h"
#include "rules/sharing.h"

namespace claro::api {
namespace {

void set_argument(cl_kernel kernel, cl_uint index, cl_mem_device_address_ext address) {
  unwrap<runtime::Kernel>(kernel).set_device_address(index, address);
}

}  // namespace

std::vector<cl_ulong> device_addresses(const runtime::Buffer& buffer) {
  const auto is_fixed = rules::find_property(buffer.root().properties(), CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT);
  if (buffer.image || is_fixed != CL_TRUE) throw rules::buffer_without_address();
  std::vector<cl_ulong> addresses;
  for (const runtime::Device* device : buffer.context().devices())
    addresses.push_back(unwrap<runtime::Buffer>(buffer.handle()).publish_address(*device));
  return addresses;
}

void* device_address_function(std::string_view name) {
  using Call = call::clSetKernelArgDevicePointerEXT;
  constexpr Call::Function kSet = replace_argument<Call, set_argument>;
  return name == Call::kInfo.name ? reinterpret_cast<void*>(kSet) : nullptr;
}

}  // namespace claro::api
