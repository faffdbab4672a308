#include "compiler/frontend/bitcode.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/raw_ostream.h>

#include <stdexcept>

#include "compiler/lowering/spir.h"
#include "support/text.h"

namespace claro::compiler {
namespace {

[[noreturn]] void refuse(const std::string& reason) {
  throw std::runtime_error("the program's bitcode is damaged: " + reason);
}

std::unique_ptr<llvm::Module> read_and_verify(const Bytes& bitcode, llvm::LLVMContext& context) {
  std::unique_ptr<llvm::Module> module = read_bitcode_lazily(bitcode, context);
  if (llvm::Error error = module->materializeAll()) refuse(llvm::toString(std::move(error)));
  std::string faults;
  if (llvm::raw_string_ostream stream(faults); llvm::verifyModule(*module, &stream)) refuse(faults);
  return module;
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

std::unique_ptr<llvm::Module> link_bitcode(std::span<const Bytes> inputs, llvm::LLVMContext& context,
                                           ErrorLog& errors) {
  if (inputs.empty()) throw std::runtime_error("there is nothing to link");
  std::unique_ptr<llvm::Module> linked = read_and_verify(inputs.front(), context);
  llvm::Linker linker(*linked);
  for (const Bytes& input : inputs.subspan(1)) {
    std::unique_ptr<llvm::Module> next = read_and_verify(input, context);
    report_duplicates(*linked, *next, errors);
    if (!errors.empty()) return nullptr;
    if (linker.linkInModule(std::move(next))) throw std::runtime_error("the programs cannot be linked");
  }
  return linked;
}

}  // namespace claro::compiler
