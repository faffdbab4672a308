#include "support/build_id.h"

#include <elf.h>

#include <cstring>

#include "support/arithmetic.h"
#include "support/files.h"

namespace claro {
namespace {

/// Linkers put the notes right after the program headers.
constexpr size_t kHeadBytes = 16 * kKiB;

template <class T>
std::optional<T> read_at(std::string_view bytes, uint64_t offset) {
  if (saturating_add(offset, sizeof(T)) > bytes.size()) return std::nullopt;
  T value;
  std::memcpy(&value, bytes.data() + offset, sizeof value);
  return value;
}

std::optional<Bytes> find_in_notes(std::string_view notes) {
  for (uint64_t offset = 0; const auto note = read_at<Elf64_Nhdr>(notes, offset);) {
    const uint64_t name = offset + sizeof(Elf64_Nhdr), value = name + round_up(note->n_namesz, 4);
    if (value + note->n_descsz > notes.size()) break;
    if (note->n_type == NT_GNU_BUILD_ID && notes.substr(name).starts_with(ELF_NOTE_GNU))
      return Bytes(notes.substr(value, note->n_descsz));
    offset = value + round_up(note->n_descsz, 4);
  }
  return std::nullopt;
}

}  // namespace

std::optional<Bytes> read_build_id(const std::string& path) {
  const Bytes head = read_file(path, kHeadBytes).value_or("");
  const auto header = read_at<Elf64_Ehdr>(head, 0);
  if (!header || !head.starts_with(ELFMAG)) return std::nullopt;
  for (size_t index = 0; index < header->e_phnum; ++index) {
    const auto segment = read_at<Elf64_Phdr>(head, header->e_phoff + index * sizeof(Elf64_Phdr));
    if (!segment || segment->p_type != PT_NOTE || segment->p_offset > head.size()) continue;
    if (auto id = find_in_notes(std::string_view(head).substr(segment->p_offset, segment->p_filesz))) return id;
  }
  return std::nullopt;
}

}  // namespace claro
