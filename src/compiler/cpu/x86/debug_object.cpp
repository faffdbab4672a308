#include "compiler/cpu/x86/debug_object.h"

#include <llvm/BinaryFormat/ELF.h>
#include <llvm/DebugInfo/DWARF/DWARFContext.h>

#include <cstring>

#include "abi/debugging.h"

namespace claro::compiler {
namespace {

using namespace llvm;

void add_rows(const object::ObjectFile& object, const std::map<uint64_t, uint64_t>& section_starts,
              abi::LineTable& lines) {
  const std::unique_ptr<DWARFContext> dwarf = DWARFContext::create(object);
  DWARFUnit* unit = dwarf->getNumCompileUnits() > 0 ? dwarf->getUnitAtIndex(0) : nullptr;
  const DWARFDebugLine::LineTable* table = unit ? dwarf->getLineTableForUnit(unit) : nullptr;
  if (!table) return;
  std::map<uint64_t, uint32_t> files;
  for (const auto [index, entry] : enumerate(table->Prologue.FileNames))
    for (uint32_t file = 0; file < lines.files.size(); ++file)
      if (dwarf::toStringRef(entry.Name) == abi::path_placeholder(file)) files[index] = file;

  const abi::FileLine otherwise = lines.rows.front().source;
  std::map<uint64_t, abi::FileLine> sources;
  // Code without a line, such as the reloads at the start of a block, serves the line that follows it.
  abi::FileLine following = otherwise;
  for (const DWARFDebugLine::Row& row : reverse(table->Rows)) {
    if (row.EndSequence)
      following = otherwise;
    else if (row.Line != 0 && files.contains(row.File))
      following = {files[row.File], row.Line};
    sources.try_emplace(section_starts.at(row.Address.SectionIndex) + row.Address.Address, following);
  }
  sources.try_emplace(0, otherwise);
  lines.rows.clear();
  for (const auto& [start, source] : sources)
    if (lines.rows.empty() || lines.rows.back().source != source) lines.rows.push_back({start, source});
}

}  // namespace

abi::DebugTables make_debug_tables(const object::ObjectFile& object,
                                   const std::map<object::SectionRef, uint64_t>& section_starts, abi::LineTable lines) {
  abi::DebugTables tables{std::move(lines), object.getData().str()};
  ELF::Elf64_Ehdr header{};
  std::memcpy(&header, tables.object.data(), sizeof header);
  std::map<uint64_t, uint64_t> starts_by_index;
  // A debugger relocates the object by the addresses of its sections.
  for (const auto& [section, start] : section_starts) {
    const uint64_t at = header.e_shoff + section.getIndex() * header.e_shentsize + offsetof(ELF::Elf64_Shdr, sh_addr);
    std::memcpy(&tables.object[at], &start, sizeof start);
    tables.rebases.push_back(at);
    starts_by_index[section.getIndex()] = start;
  }
  add_rows(object, starts_by_index, tables.lines);
  return tables;
}

}  // namespace claro::compiler
