#pragma once

// Looks up a symbol in a module that the dynamic linker has only just mapped, when dlsym cannot.

#include <link.h>

#include <cstdint>
#include <cstring>

namespace claro::cli::doctor {

/// The table that `tag` names in the module's dynamic section, or null.
template <class T>
const T* dynamic_table(const link_map& module, Elf64_Sxword tag) {
  for (const Elf64_Dyn* entry = module.l_ld; entry && entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag != tag) continue;
    const Elf64_Addr address = entry->d_un.d_ptr;  // the linker relocates it only where the section is writable
    return reinterpret_cast<const T*>(address < module.l_addr ? address + module.l_addr : address);
  }
  return nullptr;
}

/// Null unless the module itself defines and exports `name`.
inline void* find_export(const link_map& module, const char* name) {
  const auto* symbols = dynamic_table<Elf64_Sym>(module, DT_SYMTAB);
  const auto* names = dynamic_table<char>(module, DT_STRTAB);
  if (!symbols || !names) return nullptr;
  const auto match = [&](uint32_t index) -> void* {
    const Elf64_Sym& symbol = symbols[index];
    const bool fits = symbol.st_shndx != SHN_UNDEF && std::strcmp(names + symbol.st_name, name) == 0;
    return fits ? reinterpret_cast<void*>(module.l_addr + symbol.st_value) : nullptr;
  };
  if (const auto* table = dynamic_table<uint32_t>(module, DT_GNU_HASH)) {
    const uint32_t bucket_count = table[0], first_symbol = table[1], filter_words = table[2];
    const uint32_t *buckets = table + 4 + size_t{2} * filter_words, *chain = buckets + bucket_count;
    uint32_t hash = 5381;
    for (const char* letter = name; *letter; ++letter) hash = hash * 33 + static_cast<unsigned char>(*letter);
    for (uint32_t index = bucket_count == 0 ? 0 : buckets[hash % bucket_count]; index != 0; ++index) {
      if (void* found = match(index)) return found;
      if ((chain[index - first_symbol] & 1) != 0) break;
    }
  } else if (const auto* old_table = dynamic_table<uint32_t>(module, DT_HASH)) {
    for (uint32_t index = 0; index < old_table[1]; ++index)
      if (void* found = match(index)) return found;
  }
  return nullptr;
}

}  // namespace claro::cli::doctor
