#include "compiler/frontend/debug_macros.h"

#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

#include <map>

namespace claro::compiler {
namespace {

std::string parameters_of(const clang::MacroInfo& macro) {
  if (!macro.isFunctionLike()) return "";
  std::vector<std::string> names;
  for (const clang::IdentifierInfo* name : macro.params()) names.push_back(name->getName().str());
  if (macro.isVariadic()) names.back() = macro.isC99Varargs() ? "..." : names.back() + "...";
  return '(' + llvm::join(names, ",") + ')';
}

}  // namespace

void describe_macros(const clang::Preprocessor& preprocessor, llvm::Module& module) {
  const clang::SourceManager& sources = preprocessor.getSourceManager();
  std::map<std::string, std::string> sorted;  // so that a source always gives the same bitcode
  for (const auto& [name, state] : preprocessor.macros()) {
    const clang::MacroInfo* macro = preprocessor.getMacroInfo(name);
    if (!macro || macro->isBuiltinMacro()) continue;
    const clang::SourceLocation place = macro->getDefinitionLoc();
    if (sources.isInSystemHeader(place) && !sources.isWrittenInCommandLineFile(place)) continue;
    std::string& body = sorted[name->getName().str() + parameters_of(*macro)];
    for (const clang::Token& token : macro->tokens())
      body += (token.hasLeadingSpace() && !body.empty() ? " " : "") + preprocessor.getSpelling(token);
  }
  llvm::LLVMContext& context = module.getContext();
  llvm::SmallVector<llvm::Metadata*> macros;
  for (const auto& [name, body] : sorted)
    macros.push_back(llvm::DIMacro::get(context, llvm::dwarf::DW_MACINFO_define, 0, name, body));
  for (llvm::DICompileUnit* unit : module.debug_compile_units())
    unit->replaceMacros(llvm::MDTuple::get(context, macros));
}

}  // namespace claro::compiler
