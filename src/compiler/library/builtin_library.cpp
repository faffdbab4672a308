#include "compiler/library/builtin_library.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>

#include <algorithm>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "compiler/library/archive.h"

namespace claro::compiler {
namespace {

/// Ends the name of a built-in whose own is taken.
constexpr llvm::StringLiteral kRenamed = ".builtin";

llvm::StringRef bytes_of(ArchiveRange range) { return {embedded_archive() + range.offset, range.size}; }

const ArchiveEntry* find_entry(llvm::StringRef symbol) {
  const auto* header = reinterpret_cast<const ArchiveHeader*>(embedded_archive());
  const std::span entries(reinterpret_cast<const ArchiveEntry*>(header + 1), header->entry_count);
  const auto found =
      std::ranges::partition_point(entries, [&](const ArchiveEntry& entry) { return bytes_of(entry.symbol) < symbol; });
  return found != entries.end() && bytes_of(found->symbol) == symbol ? &*found : nullptr;
}

/// The bitcode of the library's modules that define something `module` lacks.
llvm::SmallSetVector<llvm::StringRef, 8> needed_modules(const llvm::Module& module) {
  llvm::SmallSetVector<llvm::StringRef, 8> needed;
  for (const llvm::GlobalObject& object : module.global_objects()) {
    if (!object.isDeclaration()) continue;
    if (const ArchiveEntry* entry = find_entry(object.getName())) needed.insert(bytes_of(entry->module));
  }
  return needed;
}

std::unique_ptr<llvm::Module> load_lazily(llvm::StringRef bitcode, const llvm::Module& program) {
  auto module = llvm::cantFail(llvm::getLazyBitcodeModule({bitcode, "built-ins"}, program.getContext()));
  module->setTargetTriple(program.getTargetTriple());
  module->setDataLayout(program.getDataLayout());
  return module;
}

/// A program may define its own function under a built-in's name. While this lives such functions have no name, so
/// that built-ins which call one another get the library's.
class HiddenNamesakes {
 public:
  explicit HiddenNamesakes(llvm::Module& module) {
    for (llvm::GlobalObject& object : module.global_objects()) {
      if (object.isDeclaration() || find_entry(object.getName()) == nullptr) continue;
      namesakes_.emplace_back(&object, object.getName().str());
      object.setName("");
    }
  }
  HiddenNamesakes(const HiddenNamesakes&) = delete;
  HiddenNamesakes& operator=(const HiddenNamesakes&) = delete;

  ~HiddenNamesakes() {
    for (const auto& [object, name] : namesakes_) {
      if (llvm::GlobalValue* builtin = object->getParent()->getNamedValue(name))
        builtin->setName(llvm::Twine(name) + kRenamed);
      object->setName(name);
    }
  }

 private:
  std::vector<std::pair<llvm::GlobalObject*, std::string>> namesakes_;
};

}  // namespace

// The library's own helpers have a dot in their symbols.
bool is_builtin(llvm::StringRef symbol) { return !symbol.contains('.') && find_entry(symbol) != nullptr; }

llvm::FunctionType* builtin_type(llvm::StringRef symbol, const llvm::Module& program) {
  if (!is_builtin(symbol)) return nullptr;
  const std::unique_ptr<llvm::Module> module = load_lazily(bytes_of(find_entry(symbol)->module), program);
  const llvm::Function* builtin = module->getFunction(symbol);
  return builtin ? builtin->getFunctionType() : nullptr;
}

BuiltinProperties properties_of(llvm::StringRef symbol) {
  symbol.consume_back(kRenamed);
  const ArchiveEntry* entry = find_entry(symbol);
  return entry ? entry->properties : BuiltinProperties();
}

void link_builtins(llvm::Module& module) {
  const HiddenNamesakes hidden(module);
  llvm::Linker linker(module);
  for (auto needed = needed_modules(module); !needed.empty(); needed = needed_modules(module)) {
    for (const llvm::StringRef bitcode : needed) {
      if (linker.linkInModule(load_lazily(bitcode, module), llvm::Linker::LinkOnlyNeeded)) {
        throw std::runtime_error("the built-in functions cannot be linked into the program");
      }
    }
  }
  for (llvm::GlobalObject& object : module.global_objects()) {
    if (find_entry(object.getName()) != nullptr) object.setLinkage(llvm::GlobalValue::InternalLinkage);
  }
}

}  // namespace claro::compiler
