#include "compiler/library/packer/libclc.h"

#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/SourceMgr.h>

#include <stdexcept>
#include <string>
#include "compiler/common/has_loops.h"

namespace claro::compiler {
namespace {

/// Past this size, a copy at every call costs more build time than vector code is likely to repay.
constexpr unsigned kLargestInlined = 400;

std::unique_ptr<llvm::Module> extract(std::unique_ptr<llvm::Module> libclc, const llvm::StringSet<>& wanted) {
  auto subset = std::make_unique<llvm::Module>("libclc", libclc->getContext());
  for (llvm::GlobalObject& object : libclc->global_objects()) {
    if (object.isDeclaration()) continue;
    object.setName(kLibclcPrefix + object.getName().str());
    if (wanted.contains(object.getName())) {
      subset->getOrInsertFunction(object.getName(), llvm::cast<llvm::Function>(object).getFunctionType());
    }
  }
  if (llvm::Linker::linkModules(*subset, std::move(libclc), llvm::Linker::LinkOnlyNeeded)) {
    throw std::runtime_error("cannot link libclc");
  }
  return subset;
}

/// Constant memory is address space 4 for NVPTX and 2 for SPIR. The number is part of types, which cannot change in
/// place, so the module goes through text.
std::unique_ptr<llvm::Module> renumber_constant_space(const llvm::Module& module) {
  std::string text;
  llvm::raw_string_ostream(text) << module;
  constexpr std::string_view kNvptx = "addrspace(4)";
  for (size_t at = text.find(kNvptx); at != std::string::npos; at = text.find(kNvptx, at)) {
    text.replace(at, kNvptx.size(), "addrspace(2)");
  }
  llvm::SMDiagnostic error;
  auto renumbered = llvm::parseAssemblyString(text, error, module.getContext());
  if (!renumbered) throw std::runtime_error("cannot convert libclc to SPIR: " + error.getMessage().str());
  return renumbered;
}

bool widens_well(const llvm::Function& function) {
  return !has_loops(function) && function.getInstructionCount() <= kLargestInlined;
}

void adopt(llvm::Function& function) {
  function.setCallingConv(llvm::CallingConv::SPIR_FUNC);
  function.removeFnAttr(llvm::Attribute::Convergent);
  function.removeFnAttr(llvm::Attribute::AlwaysInline);
  if (!widens_well(function)) function.addFnAttr(llvm::Attribute::NoInline);
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    instruction.dropUnknownNonDebugMetadata();  // !fpmath among it would allow a less accurate division
    auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (call == nullptr || call->getIntrinsicID() != llvm::Intrinsic::not_intrinsic) continue;
    call->setCallingConv(llvm::CallingConv::SPIR_FUNC);
    call->removeFnAttr(llvm::Attribute::Convergent);
  }
}

}  // namespace

std::unique_ptr<llvm::Module> import_libclc(std::unique_ptr<llvm::Module> libclc, const llvm::StringSet<>& wanted) {
  auto module = renumber_constant_space(*extract(std::move(libclc), wanted));
  for (llvm::Function& function : *module) {
    if (!function.isDeclaration()) adopt(function);
  }
  return module;
}

}  // namespace claro::compiler
