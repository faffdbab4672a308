// The front that stands in for libOpenCL.so.1. It works under any loader, even one that finds no platform.

#include <atomic>

#include "layer/attach.h"
#include "layer/entry_points.h"
#include "layer/libraries.h"
#include "layer/report/supervisor.h"
#include "support/arch/jump.h"

namespace claro::layer {
namespace {

void* displaced_loader() {
  // Without the audit library, the shim was preloaded ahead of the loader.
  void* loader = dlopen(kDisplacedLoader, RTLD_LAZY | RTLD_LOCAL);
  if (loader) return loader;
  const std::string problem = dlerror();
  if (!dlsym(RTLD_NEXT, "clGetPlatformIDs")) notify("cannot load the program's OpenCL loader: " + problem);
  return RTLD_NEXT;
}

const Dispatch& loader_table() {
  static const Dispatch table = [] {
    const Dispatch found = exports_of(displaced_loader());
    dlerror();  // a function that the loader lacks is no error of the program's
    return found;
  }();
  return table;
}

/// The loader comes in when it would have, since its path may be relative to a folder that the program then leaves.
[[gnu::constructor]] void load_early() { loader_table(); }

std::atomic<const Dispatch*> attached_table = nullptr;

[[gnu::noinline]] const Dispatch* attach_once() {
  static const Dispatch& table = attach(loader_table(), Ending::at_exit);
  attached_table.store(&table, std::memory_order_release);
  return &table;
}

template <auto Slot, class Result, class... Arguments>
Result forward(Arguments... arguments) {
  const Dispatch* table = attached_table.load(std::memory_order_acquire);
  if (!table) [[unlikely]]
    table = attach_once();
  return (table->*Slot)(arguments...);
}

}  // namespace

#define CLARO_CALL(name, parameters) CLARO_DEFINE_JUMP(name, decltype(Dispatch::name), forward<&Dispatch::name>)
#include "rules/api_calls.def"
#undef CLARO_CALL

}  // namespace claro::layer
