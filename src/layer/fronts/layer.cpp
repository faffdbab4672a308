// The front that a loader starts through OPENCL_LAYERS. It reaches loaders that the shim cannot displace: those that
// are linked statically, or export what the shim lacks.

#include <algorithm>
#include <atomic>
#include <cstring>
#include <string>

#pragma GCC visibility push(default)
#include <CL/cl_layer.h>
#pragma GCC visibility pop

#include "layer/attach.h"
#include "layer/entry_points.h"
#include "layer/libraries.h"

namespace claro::layer {
namespace {

constexpr cl_uint kSlots = sizeof(Dispatch) / sizeof(void*);
constexpr char kName[] = "Claro";

bool shim_is_loaded() {
  Dl_info self;
  if (!dladdr(kName, &self)) return false;
  const std::string path = self.dli_fname, folder = path.substr(0, path.rfind('/') + 1);
  for (const char* shim : {kShimLibrary, kRenamedShimLibrary})
    if (dlopen((folder + shim).c_str(), RTLD_LAZY | RTLD_NOLOAD)) return true;
  dlerror();
  return false;
}

cl_int start(cl_uint slots, const cl_icd_dispatch* target, cl_uint* slots_out, const cl_icd_dispatch** table_out,
             Ending ending) {
  if (!target || !slots_out || !table_out) return CL_INVALID_VALUE;
  *slots_out = std::min(slots, kSlots);
  static std::atomic_flag started;
  if (shim_is_loaded() || started.test_and_set()) {
    *table_out = target;  // every call is already seen once
    return CL_SUCCESS;
  }
  static Dispatch next;
  std::memcpy(&next, target, *slots_out * sizeof(void*));
  fill_gaps(next);
  *table_out = &attach(next, ending);
  return CL_SUCCESS;
}

cl_int answer(const auto& value, size_t room, void* out, size_t* size_out) {
  if (out && room < sizeof value) return CL_INVALID_VALUE;
  if (out) std::memcpy(out, &value, sizeof value);
  if (size_out) *size_out = sizeof value;
  return CL_SUCCESS;
}

}  // namespace
}  // namespace claro::layer

using claro::layer::Ending;

#pragma GCC visibility push(default)
extern "C" {

cl_int clGetLayerInfo(cl_layer_info name, size_t room, void* out, size_t* size_out) {
  using claro::layer::answer;
  if (name == CL_LAYER_NAME) return answer(claro::layer::kName, room, out, size_out);
  if (name == CL_LAYER_API_VERSION) return answer(cl_layer_api_version{CL_LAYER_API_VERSION_100}, room, out, size_out);
  return CL_INVALID_VALUE;
}

cl_int clInitLayer(cl_uint slots, const cl_icd_dispatch* target, cl_uint* slots_out,
                   const cl_icd_dispatch** table_out) {
  return claro::layer::start(slots, target, slots_out, table_out, Ending::at_exit);
}

cl_int clInitLayerWithProperties(cl_uint slots, const cl_icd_dispatch* target, cl_uint* slots_out,
                                 const cl_icd_dispatch** table_out, const cl_properties*) {
  return claro::layer::start(slots, target, slots_out, table_out, Ending::when_told);
}

cl_int clDeinitLayer() {
  claro::layer::finish();
  return CL_SUCCESS;
}
}
#pragma GCC visibility pop
