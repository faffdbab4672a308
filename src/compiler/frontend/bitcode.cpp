#include "compiler/frontend/bitcode.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/raw_ostream.h>

#include <stdexcept>

#include "compiler/lowering/program_variables.h"
#include "compiler/lowering/reference_graph.h"
#include "compiler/lowering/spir.h"
#include "support/text.h"

namespace claro::compiler {
namespace {

[[noreturn]] void refuse(const std::string& reason) {
  throw std::runtime_error("the program's bitcode is damaged: " + reason);
}

using Modules = std::span<const std::unique_ptr<llvm::Module>>;

void read_and_verify(llvm::Module& module) {
  if (llvm::Error error = module.materializeAll()) refuse(llvm::toString(std::move(error)));
  std::string faults;
  if (llvm::raw_string_ostream stream(faults); llvm::verifyModule(module, &stream)) refuse(faults);
}

/// Programs include large libraries as source, and reading what they never call would take most of the time.
void keep_only_what_may_run(llvm::Module& module, Modules all) {
  std::vector<llvm::GlobalValue*> roots;
  for (llvm::GlobalValue& global : module.global_values()) {
    const auto mentions = [&](const auto& other) {
      return other.get() != &module && other->getNamedValue(global.getName());
    };
    const auto* function = llvm::dyn_cast<llvm::Function>(&global);
    if ((function && is_kernel(*function)) || is_exported_to_host(global) ||
        (!global.isDeclaration() && llvm::any_of(all, mentions)))
      roots.push_back(&global);
  }
  delete_unreachable(module, roots);
}

bool is_exported(const llvm::GlobalValue* global) {
  return global != nullptr && global->hasExternalLinkage() && !global->isDeclaration();
}

void report_duplicates(const llvm::Module& linked, const llvm::Module& next, ErrorLog& errors) {
  std::string previous;  // a kernel and the function that holds its body follow each other
  for (const llvm::GlobalValue& global : next.global_values()) {
    if (!is_exported(&global) || !is_exported(linked.getNamedValue(global.getName()))) continue;
    const std::string message = quoted_name(global.getName()) + " is defined in more than one of the linked programs";
    if (message == std::exchange(previous, message)) continue;
    if (const auto* function = llvm::dyn_cast<llvm::Function>(&global))
      errors.error(*function, message);
    else
      errors.error(message);
  }
}

}  // namespace

Bytes write_bitcode(const llvm::Module& module) {
  llvm::SmallVector<char, 0> buffer;
  llvm::BitcodeWriter writer(buffer);
  writer.writeModule(module);
  writer.writeStrtab();
  return {buffer.data(), buffer.size()};
}

std::unique_ptr<llvm::Module> read_bitcode_lazily(const Bytes& bitcode, llvm::LLVMContext& context) {
  auto module = llvm::getLazyBitcodeModule(llvm::MemoryBufferRef(bitcode, "program"), context);
  if (!module) refuse(llvm::toString(module.takeError()));
  if (const llvm::Triple& triple = (*module)->getTargetTriple(); triple.getArchName() != kPortableTriple)
    refuse(cat("it is for '", triple.str(), "', not for ", kPortableTriple));
  return std::move(*module);
}

std::unique_ptr<llvm::Module> link_bitcode(std::span<const Bytes> inputs, abi::ProgramKind output,
                                           llvm::LLVMContext& context, ErrorLog& errors) {
  if (inputs.empty()) throw std::runtime_error("there is nothing to link");
  std::vector<std::unique_ptr<llvm::Module>> modules;
  for (const Bytes& input : inputs) modules.push_back(read_bitcode_lazily(input, context));
  for (const std::unique_ptr<llvm::Module>& module : modules) {
    if (output == abi::ProgramKind::executable) keep_only_what_may_run(*module, modules);
    read_and_verify(*module);
  }
  llvm::Linker linker(*modules.front());
  for (std::unique_ptr<llvm::Module>& next : llvm::drop_begin(modules)) {
    report_duplicates(*modules.front(), *next, errors);
    if (!errors.empty()) return nullptr;
    if (linker.linkInModule(std::move(next))) throw std::runtime_error("the programs cannot be linked");
  }
  return std::move(modules.front());
}

}  // namespace claro::compiler
