#include "support/redirected_import.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>

#include <span>
#include <utility>

#include "support/arithmetic.h"
#include "support/pages.h"

namespace claro {
namespace {

uintptr_t page_of(uintptr_t address) { return round_down(address, kPageBytes); }

void** find_slot(const link_map& library, std::string_view name) {
  const auto value_of = [&](Elf64_Sxword tag) -> uintptr_t {
    for (const Elf64_Dyn* entry = library.l_ld; entry->d_tag != DT_NULL; ++entry)
      if (entry->d_tag == tag) return entry->d_un.d_val;
    return 0;
  };
  const auto* symbols = reinterpret_cast<const Elf64_Sym*>(value_of(DT_SYMTAB));
  const auto* names = reinterpret_cast<const char*>(value_of(DT_STRTAB));
  const std::span calls(reinterpret_cast<const Elf64_Rela*>(value_of(DT_JMPREL)),
                        value_of(DT_PLTRELSZ) / sizeof(Elf64_Rela));
  for (const Elf64_Rela& call : calls)
    if (names + symbols[ELF64_R_SYM(call.r_info)].st_name == name)
      return reinterpret_cast<void**>(library.l_addr + call.r_offset);
  return nullptr;
}

/// Whether the dynamic linker protected its page after relocating it.
bool is_protected(void** slot) {
  const auto holds_slot = [](dl_phdr_info* object, size_t, void* address) {
    const uintptr_t page = page_of(reinterpret_cast<uintptr_t>(address));
    for (const Elf64_Phdr& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
      const uintptr_t start = object->dlpi_addr + segment.p_vaddr;
      if (segment.p_type == PT_GNU_RELRO && page >= page_of(start) && page < page_of(start + segment.p_memsz)) return 1;
    }
    return 0;
  };
  return dl_iterate_phdr(holds_slot, static_cast<void*>(slot)) != 0;
}

}  // namespace

RedirectedImport::RedirectedImport(void* library, std::string_view name, void* replacement) : other_(replacement) {
  link_map* map = nullptr;
  if (dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&map)) == 0) slot_ = find_slot(*map, name);
  is_read_only_ = slot_ && is_protected(slot_);
  exchange();
}

RedirectedImport::~RedirectedImport() { exchange(); }

void RedirectedImport::exchange() {
  void* page = reinterpret_cast<void*>(page_of(reinterpret_cast<uintptr_t>(slot_)));
  if (is_read_only_ && mprotect(page, kPageBytes, PROT_READ | PROT_WRITE) != 0) slot_ = nullptr;
  if (!slot_) return;
  std::swap(*slot_, other_);
  if (is_read_only_) mprotect(page, kPageBytes, PROT_READ);
}

}  // namespace claro
