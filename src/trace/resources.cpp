#include "trace/resources.h"

#include <elf.h>

#include <cstring>
#include <nlohmann/json.hpp>

#include "support/arithmetic.h"
#include "support/text.h"

namespace claro::trace {
namespace {

constexpr uint32_t kAmdMetadataNote = 32;

std::string_view part(std::string_view bytes, uint64_t offset, uint64_t size) {
  return offset <= bytes.size() && size <= bytes.size() - offset ? bytes.substr(offset, size) : std::string_view();
}

/// Zeros if it is out of range.
template <class T>
T read_at(std::string_view bytes, uint64_t offset) {
  T value{};
  part(bytes, offset, sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

std::string_view amd_metadata(std::string_view binary) {
  const auto file = read_at<Elf64_Ehdr>(binary, 0);
  if (std::memcmp(file.e_ident, ELFMAG, SELFMAG) != 0 || file.e_ident[EI_CLASS] != ELFCLASS64) return {};
  for (uint64_t index = 0; index < file.e_shnum; ++index) {
    const auto section = read_at<Elf64_Shdr>(binary, file.e_shoff + index * sizeof(Elf64_Shdr));
    const std::string_view notes = section.sh_type == SHT_NOTE ? part(binary, section.sh_offset, section.sh_size) : "";
    for (uint64_t at = 0; at < notes.size();) {
      const auto note = read_at<Elf64_Nhdr>(notes, at);
      const uint64_t name = at + sizeof note, content = name + round_up(note.n_namesz, 4);
      if (note.n_type == kAmdMetadataNote && part(notes, name, note.n_namesz).starts_with("AMDGPU"))
        return part(notes, content, note.n_descsz);
      at = content + round_up(note.n_descsz, 4);
    }
  }
  return {};
}

/// The number just before the first `unit`.
std::optional<uint64_t> number_before(std::string_view text, std::string_view unit) {
  const size_t end = text.find(unit);
  if (end == std::string_view::npos) return std::nullopt;
  text = text.substr(0, end);
  return parse_number(text.substr(text.rfind(' ') + 1));
}

}  // namespace

Resources read_amd_binary(std::string_view binary, std::string_view kernel) {
  const std::string_view note = amd_metadata(binary);
  if (note.empty()) return {.problem = "the program's binary has no AMDGPU metadata, which holds the register counts"};
  try {
    const auto metadata = nlohmann::json::from_msgpack(note);
    for (const nlohmann::json& each : metadata.at("amdhsa.kernels")) {
      if (each.at(".name").get<std::string>() != kernel) continue;
      const nlohmann::json mode = each.value(".workgroup_processor_mode", nlohmann::json(true));
      return {.registers = each.at(".vgpr_count").get<uint32_t>(),
              .scalar_registers = each.at(".sgpr_count").get<uint32_t>(),
              .wave_size = each.at(".wavefront_size").get<uint32_t>(),
              .static_local_bytes = each.at(".group_segment_fixed_size").get<uint64_t>(),
              .cu_mode = mode == false || mode == 0};
    }
    return {.problem = "the AMDGPU metadata of the program's binary does not list the kernel"};
  } catch (const nlohmann::json::exception&) {
    return {.problem = "the AMDGPU metadata of the program's binary is malformed"};
  }
}

Resources read_nvidia_log(std::string_view log, std::string_view kernel) {
  constexpr std::string_view kEntry = "Compiling entry function '";
  if (const size_t start = log.find(cat(kEntry, kernel, '\'')); start != std::string_view::npos) {
    log.remove_prefix(start + kEntry.size());
    log = log.substr(0, log.find(kEntry));
    if (const auto registers = number_before(log, " registers"))
      return {.registers = *registers, .static_local_bytes = number_before(log, " bytes smem").value_or(0)};
  }
  return {.problem = "the log of a build with -cl-nv-verbose has no register count for the kernel"};
}

}  // namespace claro::trace
