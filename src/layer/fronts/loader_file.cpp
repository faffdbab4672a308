#include "layer/fronts/loader_file.h"

#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <string_view>

#include "support/arch/processor.h"

namespace claro::layer {
namespace {

constexpr std::string_view kShimExports[] = {
#define CLARO_CALL(name, parameters) #name,
#include "rules/api_calls.def"
#undef CLARO_CALL
};

constexpr std::string_view kLinkersOwn[] = {"_init", "_fini", "_edata", "_end", "__bss_start"};

/// A renamed library with more symbols than this is more than a loader, and is not read.
constexpr size_t kMostSymbols = 1024;

bool is_among(std::string_view name, std::span<const std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

/// Empty if it is not all in the file.
template <class T>
std::span<const T> part_of(std::string_view file, uint64_t offset, uint64_t count) {
  if (offset > file.size() || count > (file.size() - offset) / sizeof(T) || offset % alignof(T) != 0) return {};
  return {reinterpret_cast<const T*>(file.data() + offset), count};
}

bool is_replaceable(std::string_view file, bool has_usual_name) {
  const auto header = part_of<Elf64_Ehdr>(file, 0, 1);
  if (header.empty() || !file.starts_with(ELFMAG) || header[0].e_ident[EI_CLASS] != ELFCLASS64 ||
      header[0].e_machine != arch::kElfMachine)
    return false;
  const auto sections = part_of<Elf64_Shdr>(file, header[0].e_shoff, header[0].e_shnum);
  const auto table = std::ranges::find(sections, Elf64_Word{SHT_DYNSYM}, &Elf64_Shdr::sh_type);
  if (table == sections.end() || table->sh_link >= sections.size()) return has_usual_name;
  const auto symbols = part_of<Elf64_Sym>(file, table->sh_offset, table->sh_size / sizeof(Elf64_Sym));
  const auto names = part_of<char>(file, sections[table->sh_link].sh_offset, sections[table->sh_link].sh_size);
  if (!has_usual_name && symbols.size() > kMostSymbols) return false;

  bool lists_platforms = false;
  for (const Elf64_Sym& symbol : symbols) {
    const bool is_version = symbol.st_shndx == SHN_ABS;
    if (symbol.st_shndx == SHN_UNDEF || is_version || ELF64_ST_BIND(symbol.st_info) == STB_LOCAL ||
        symbol.st_name >= names.size())
      continue;
    const std::string_view name(&names[symbol.st_name], strnlen(&names[symbol.st_name], names.size() - symbol.st_name));
    const bool is_call = name.size() > 2 && name.starts_with("cl") && name[2] >= 'A' && name[2] <= 'Z';
    if (is_call ? !is_among(name, kShimExports) : !has_usual_name && !is_among(name, kLinkersOwn)) return false;
    lists_platforms |= name == "clGetPlatformIDs";
  }
  // A driver may export the same, but it does not look for drivers.
  return has_usual_name || (lists_platforms && file.find("OCL_ICD_") != std::string_view::npos);
}

}  // namespace

bool is_replaceable_loader(const char* path, bool has_usual_name) {
  const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  struct stat status{};
  void* start = fstat(descriptor, &status) == 0 ? mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0)
                                                : MAP_FAILED;
  close(descriptor);
  if (start == MAP_FAILED) return false;
  const bool answer =
      is_replaceable({static_cast<const char*>(start), static_cast<size_t>(status.st_size)}, has_usual_name);
  munmap(start, status.st_size);
  return answer;
}

}  // namespace claro::layer
