#include "devices/cuda/api.h"

#include <dlfcn.h>
#include <link.h>

#include "devices/cuda/process.h"
#include "support/text.h"

namespace claro::cuda {

namespace {

constinit link_map* loaded = nullptr;

}  // namespace

constinit Api cu;

const char* driver_path() { return loaded->l_name; }

std::string load_driver() {
  constexpr int kOldestVersion = 12010;  // it takes the PTX that the compiler writes
  void* library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!library) return cat("NVIDIA's driver is not installed (", dlerror(), ')');
  dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&loaded));

  const char* missing = nullptr;
  const auto bind = [&]<class Function>(Function& function, const char* symbol) {
    function = reinterpret_cast<Function>(dlsym(library, symbol));
    if (!function) missing = symbol;
  };
#define CLARO_CUDA_BIND(name, suffix, ...) bind(cu.name, "cu" #name suffix);
  CLARO_CUDA_CALLS(CLARO_CUDA_BIND)
#undef CLARO_CUDA_BIND

  int version = 0;
  if (cu.DriverGetVersion && cu.DriverGetVersion(&version) == Result::success && version < kOldestVersion)
    return cat("NVIDIA's driver is for CUDA ", version / 1000, '.', version % 1000 / 10,
               ", and Claro needs 12.1 (driver 530) or later");
  if (missing) return cat("libcuda.so.1 lacks ", missing);
  const Result started = start_cuda(library);
  if (started == Result::success) return "";
  const char* visible = getenv("CUDA_VISIBLE_DEVICES");
  if (started == Result::no_device && visible)
    return cat("CUDA_VISIBLE_DEVICES is '", visible, "', which names no GPU");
  return cat("NVIDIA's driver did not start: ", describe(started));
}

std::string describe(Result result) {
  const char* text = nullptr;
  cu.GetErrorString(result, &text);
  return cat(text ? text : "unknown error", " (CUDA error ", static_cast<int>(result), ')');
}

}  // namespace claro::cuda
