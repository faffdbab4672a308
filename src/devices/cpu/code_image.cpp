#include "devices/cpu/code_image.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <sys/mman.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <system_error>

#include "devices/cpu/checks/hooks.h"
#include "devices/cpu/debug/stops.h"
#include "devices/cpu/recursion_limit.h"
#include "runtime/device.h"
#include "support/arithmetic.h"
#include "support/files.h"
#include "support/text.h"

// What code generators call where a processor lacks an instruction. They are linked from the compiler's support
// library; only their addresses are taken, so the declared type does not matter.
// clang-format off
#define CLARO_SUPPORT_ROUTINES(ROUTINE) \
  ROUTINE(extendhfsf2) ROUTINE(extendhfdf2) ROUTINE(truncsfhf2) ROUTINE(truncdfhf2) ROUTINE(powisf2) ROUTINE(powidf2) \
  ROUTINE(multi3) ROUTINE(divti3) ROUTINE(modti3) ROUTINE(udivti3) ROUTINE(umodti3)
// clang-format on
#define CLARO_DECLARE(name) extern "C" void claro_##name() asm("__" #name);
#define CLARO_LIST(name) {"__" #name, &claro_##name},

CLARO_SUPPORT_ROUTINES(CLARO_DECLARE)

namespace claro::cpu {
namespace {

struct Routine {
  std::string_view name;
  void (*address)();
};
constexpr auto kSupportRoutines = std::to_array<Routine>({CLARO_SUPPORT_ROUTINES(CLARO_LIST)});

uintptr_t resolve(const std::string& name) {
  for (const Routine& routine : kSupportRoutines)
    if (routine.name == name) return reinterpret_cast<uintptr_t>(routine.address);
  if (name == abi::kOutOfStack) return reinterpret_cast<uintptr_t>(leave_kernel);
  if (const uintptr_t hook = find_hook(name)) return hook;
  if (const uintptr_t hook = find_stop_hook(name)) return hook;
  // Through libm, which brings libc, and not through the host, whose own functions may have these names.
  static void* const libraries = dlopen(LIBM_SO, RTLD_LAZY | RTLD_LOCAL);
  if (void* function = libraries ? dlsym(libraries, name.c_str()) : nullptr)
    return reinterpret_cast<uintptr_t>(function);
  throw runtime::DeviceError(cat("the kernel's code calls '", name, "', which the C library does not have"));
}

void require_inside(const abi::CpuCode& code, uint64_t offset, size_t bytes) {
  if (saturating_add(offset, bytes) > code.image.size())
    throw runtime::DeviceError("the kernel's code refers to a place outside itself");
}

void make_executable(const Pages& pages) {
  constexpr int kAccess = PROT_READ | PROT_EXEC;
  if (mprotect(pages.data(), pages.size(), kAccess) == 0) return;
  const int refusal = errno;
  // Under MemoryDenyWriteExecute no page may become executable, but a file may be mapped so from the start.
  const auto replaces_pages = [&](const FileDescriptor& file) {
    return fill_file(file, {reinterpret_cast<const char*>(pages.data()), pages.size()}) &&
           mmap(pages.data(), pages.size(), kAccess, MAP_PRIVATE | MAP_FIXED, file.get(), 0) != MAP_FAILED;
  };
  if (!open_unnamed_file("claro-kernel", replaces_pages))
    throw runtime::DeviceError(cat("the system lets this process make neither memory nor a temporary file executable: ",
                                   std::generic_category().message(refusal)));
}

}  // namespace

CodeImage::CodeImage(const abi::CpuCode& code) {
  require_inside(code, code.entry, 1);
  pages_ = Pages(code.image.size());
  std::byte* base = pages_.data();
  std::memcpy(base, code.image.data(), code.image.size());

  for (const abi::CpuImport& import : code.imports) {
    const uint64_t address = resolve(import.name);
    require_inside(code, import.slot, sizeof address);
    std::memcpy(base + import.slot, &address, sizeof address);
  }
  for (const uint64_t slot : code.rebases) {
    uint64_t address = 0;
    require_inside(code, slot, sizeof address);
    std::memcpy(&address, base + slot, sizeof address);
    address += reinterpret_cast<uintptr_t>(base);
    std::memcpy(base + slot, &address, sizeof address);
  }

  make_executable(pages_);
  entry_ = reinterpret_cast<abi::CpuEntry*>(base + code.entry);
}

}  // namespace claro::cpu
