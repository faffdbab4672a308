#pragma once

// The packed library: many small bitcode modules behind a sorted index, so that a build reads only what it calls.
// It is an ArchiveHeader, the entries in order of symbol, and then the symbols and modules that they point to.

#include <cstdint>

#include "compiler/library/properties.h"

namespace claro::compiler {

/// Bytes of the archive, counted from its start.
struct ArchiveRange {
  uint32_t offset;
  uint32_t size;
};

struct ArchiveEntry {
  ArchiveRange symbol;
  ArchiveRange module;  ///< the one that defines the symbol
  alignas(uint32_t) BuiltinProperties properties;
  uint16_t padding = 0;
};

struct ArchiveHeader {
  uint32_t entry_count;
};

/// The archive that is linked into this program.
const char* embedded_archive();

}  // namespace claro::compiler
