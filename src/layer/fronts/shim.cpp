// The front that stands in for libOpenCL.so.1. It works under any loader, even one that finds no platform.

#include <atomic>

#include "layer/attach.h"
#include "layer/entry_points.h"
#include "layer/libraries.h"
#include "layer/report/supervisor.h"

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

const cl_icd_dispatch& loader_table() {
  static const cl_icd_dispatch table = [] {
    const cl_icd_dispatch found = exports_of(displaced_loader());
    dlerror();  // a function that the loader lacks is no error of the program's
    return found;
  }();
  return table;
}

/// The loader comes in when it would have, since its path may be relative to a folder that the program then leaves.
[[gnu::constructor]] void load_early() { loader_table(); }

std::atomic<const cl_icd_dispatch*> attached_table = nullptr;

[[gnu::noinline]] const cl_icd_dispatch* attach_once() {
  static const cl_icd_dispatch& table = attach(loader_table(), Ending::at_exit);
  attached_table.store(&table, std::memory_order_release);
  return &table;
}

template <auto Slot, class Result, class... Arguments>
Result forward(Arguments... arguments) {
  const cl_icd_dispatch* table = attached_table.load(std::memory_order_acquire);
  if (!table) [[unlikely]]
    table = attach_once();
  return (table->*Slot)(arguments...);
}

}  // namespace

// C++ cannot name a function after a template's instance, so each export is a jump to one.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define CLARO_CALL(name, parameters)                                                                         \
  extern const decltype(cl_icd_dispatch::name) entry_##name asm("claro_entry_" #name);                       \
  constinit const decltype(cl_icd_dispatch::name) entry_##name = forward<&cl_icd_dispatch::name>;            \
  asm(".pushsection .text\n.globl " #name "\n.type " #name ", @function\n" #name ": jmp *claro_entry_" #name \
      "(%rip)\n.size " #name ", . - " #name "\n.popsection");
// NOLINTEND(bugprone-macro-parentheses)
#include "layer/calls.def"
#undef CLARO_CALL

}  // namespace claro::layer
