#include "support/loaded_object.h"

#include <link.h>

#include <span>
#include <utility>

namespace claro {

LoadedObject::LoadedObject(uintptr_t address) {
  std::pair search(address, &path);
  dl_iterate_phdr(
      [](dl_phdr_info* object, size_t, void* data) {
        const auto [sought, found] = *static_cast<decltype(search)*>(data);
        for (const ElfW(Phdr) & segment : std::span(object->dlpi_phdr, object->dlpi_phnum))
          if (segment.p_type == PT_LOAD && sought - object->dlpi_addr - segment.p_vaddr < segment.p_memsz)
            *found = object->dlpi_name;
        return static_cast<int>(*found != nullptr);
      },
      &search);
}

}  // namespace claro
