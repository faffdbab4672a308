#include "compiler/spirv/symbols.h"

#include "compiler/common/primitive_calls.h"
#include "compiler/lowering/spir.h"

namespace claro::compiler::spirv {
namespace {

using llvm::GlobalValue;

/// Passes know functions by these.
bool is_reserved(llvm::StringRef name) {
  return name.starts_with("llvm.") || is_primitive(name) || name.starts_with("__image.");
}

/// With the id, the name is not that of a built-in.
void give_private_name(llvm::GlobalObject& global, llvm::StringRef name, Id id) {
  global.setLinkage(GlobalValue::InternalLinkage);
  global.setName(cat(is_reserved(cat(name, '.')) ? "" : name, '.', id));
}

llvm::GlobalObject& import(llvm::GlobalObject& global, const std::string& name) {
  auto* earlier = llvm::dyn_cast_or_null<llvm::GlobalObject>(global.getParent()->getNamedValue(name));
  if (earlier && !earlier->hasLocalLinkage() && earlier->getValueType() == global.getValueType() &&
      earlier->getType() == global.getType()) {
    global.eraseFromParent();
    return *earlier;
  }
  auto* function = llvm::dyn_cast<llvm::Function>(&global);
  if (earlier || !function || !name.starts_with("llvm.")) {
    give_public_name(global, name);
    return global;
  }
  function->setName(name);
  llvm::SmallVector<llvm::Type*> overloads;
  const llvm::Intrinsic::ID intrinsic = function->getIntrinsicID();
  if (intrinsic == llvm::Intrinsic::not_intrinsic || !llvm::Intrinsic::getIntrinsicSignature(function, overloads) ||
      llvm::Intrinsic::getName(intrinsic, overloads, global.getParent(), function->getFunctionType()) != name)
    fail("LLVM has no such function as '", name, "' with these types");
  return global;
}

}  // namespace

bool is_import(const Translation& translation, Id id) {
  const std::optional<Linkage> linkage = translation.annotations.linkage(id);
  return linkage && linkage->type == spv::LinkageType::Import;
}

llvm::GlobalObject& name_global(Translation& translation, llvm::GlobalObject& global, Id id) {
  const std::optional<Linkage> linkage = translation.annotations.linkage(id);
  if (is_import(translation, id) && linkage) return import(global, linkage->name);
  if (!linkage) {
    give_private_name(global, translation.annotations.name(id), id);
  } else if (translation.annotations.is_kernel_name(linkage->name)) {
    // Producers export a kernel's code under the kernel's own name, and the kernel serves those who import it.
    give_private_name(global, cat(kKernelBodyPrefix, linkage->name), id);
  } else if (linkage->type == spv::LinkageType::Export || linkage->type == spv::LinkageType::LinkOnceODR) {
    give_public_name(global, linkage->name);
    // LLVM's linker drops a `linkonce_odr` definition before a later input can ask for it.
    if (linkage->type == spv::LinkageType::LinkOnceODR) global.setLinkage(GlobalValue::WeakODRLinkage);
  } else {
    fail("its linkage type is unknown");
  }
  return global;
}

void give_public_name(llvm::GlobalObject& global, const std::string& name) {
  if (name.empty() || is_reserved(name)) fail("the name '", name, "' cannot be used");
  if (GlobalValue* namesake = global.getParent()->getNamedValue(name)) {
    if (!namesake->hasLocalLinkage()) fail("the module has something else named '", name, '\'');
    namesake->setName(name + ".0");
  }
  global.setName(name);
}

}  // namespace claro::compiler::spirv
