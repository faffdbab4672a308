#pragma once

#include <llvm/Object/ObjectFile.h>

#include <map>

#include "abi/debug_tables.h"

namespace claro::compiler {

/// `section_starts` are those in the image. `lines` has one row, to which functions without lines are counted.
abi::DebugTables make_debug_tables(const llvm::object::ObjectFile& object,
                                   const std::map<llvm::object::SectionRef, uint64_t>& section_starts,
                                   abi::LineTable lines);

}  // namespace claro::compiler
