#include "compiler/cpu/item_function.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "abi/image.h"
#include "compiler/common/by_value.h"
#include "compiler/cpu/callees.h"
#include "compiler/cpu/checks/parameters.h"
#include "compiler/cpu/item_queries.h"
#include "compiler/vectorizer/annotations.h"
#include "compiler/vectorizer/waiting_loops.h"

namespace claro::compiler {
namespace {

using namespace llvm;
using Kind = Role::Kind;

RoleParameter for_argument(const Argument& argument, const abi::ArgumentInfo& info, const abi::CpuVariant& variant) {
  Type* type = argument.getType();
  if (argument.hasByValAttr()) return {{Kind::argument_address, info.offset}, type, {annotation::kSmall}};
  if (info.kind == abi::ArgumentKind::local_pointer)
    return {{Kind::local_argument, info.offset}, type, {annotation::kSmall, annotation::kScratch}};
  if (type->isPointerTy() && !variant.large_buffers) return {{Kind::argument, info.offset}, type, {annotation::kSmall}};
  return {{Kind::argument, info.offset}, type, {}};
}

/// Programs order plain accesses by atomic or volatile ones elsewhere, and without a fence. Those keep their order.
void mark_separate_arguments(MutableArrayRef<RoleParameter> arguments, const Function& kernel,
                             const abi::KernelInfo& info, const abi::CpuVariant& variant) {
  if (has_ordered_access(kernel)) return;
  for (auto [parameter, about] : zip_equal(arguments, info.arguments))
    if (about.kind == abi::ArgumentKind::local_pointer ||
        (about.kind == abi::ArgumentKind::global_pointer && !variant.overlapping_buffers))
      parameter.annotations.push_back(annotation::kSeparate);
}

/// As a parameter, an image's pixels are an object like any buffer, with 32-bit offsets and certain strides.
void add_pixel_parameters(SmallVectorImpl<RoleParameter>& all, const Function& kernel, const abi::KernelInfo& info,
                          const abi::CpuVariant& variant) {
  for (const auto& [argument, about] : zip_equal(kernel.args(), info.arguments)) {
    if (about.kind != abi::ArgumentKind::image) continue;
    all.push_back(for_argument(argument, about, variant));
    all.back().role.kind = Kind::image_pixels;
  }
}

void use_pixel_parameter(Function& item, const abi::ArgumentInfo& image) {
  const Argument* descriptor = parameter_for(item, {Kind::argument, image.offset});
  for (Instruction& instruction : instructions(item)) {
    auto* load = dyn_cast<LoadInst>(&instruction);
    if (!load || !load->getType()->isPointerTy()) continue;
    if (load->getPointerOperand()->getPointerOffsetFrom(descriptor, item.getDataLayout()) ==
        int64_t{offsetof(abi::ImageDescriptor, pixels)})
      load->replaceAllUsesWith(parameter_for(item, {Kind::image_pixels, image.offset}));
  }
}

}  // namespace

Function* make_item_function(Function& kernel, const abi::KernelInfo& info, const abi::CpuVariant& variant) {
  LLVMContext& context = kernel.getContext();
  SmallVector<RoleParameter, 48> parameters;
  for (const auto& [argument, about] : zip_equal(kernel.args(), info.arguments))
    parameters.push_back(for_argument(argument, about, variant));
  mark_separate_arguments(parameters, kernel, info, variant);
  add_pixel_parameters(parameters, kernel, info, variant);
  SmallVector<RoleParameter, 48> passed_on = launch_parameters(context, variant);
  const bool is_checked = variant.checks != abi::Checks::none;
  if (is_checked) add_check_parameters(parameters, passed_on, context, info);
  append_range(parameters, passed_on);
  Function* item = move_body(kernel, kernel.getName() + ".item", parameters);

  IRBuilder<> builder(&item->getEntryBlock().front());
  for (auto [from, to] : zip(kernel.args(), item->args())) {
    if (from.hasByValAttr()) {
      const Align in_block = std::min(from.getParamAlign().valueOrOne(), Align(abi::kMaxAlignment));
      from.replaceAllUsesWith(copy_by_value(from, &to, in_block, builder));
      to.addAttr(Attribute::NoAlias);
      to.addAttr(Attribute::ReadOnly);
      to.addAttr(Attribute::getWithAlignment(context, in_block));
      to.addAttr(
          Attribute::getWithDereferenceableBytes(context, std::max<uint64_t>(1, info.arguments[from.getArgNo()].size)));
    } else {
      from.replaceAllUsesWith(&to);
      if (from.hasNoAliasAttr()) to.addAttr(Attribute::NoAlias);
    }
  }
  kernel.eraseFromParent();
  for (const abi::ArgumentInfo& argument : info.arguments) {
    if (argument.kind != abi::ArgumentKind::image) continue;
    use_pixel_parameter(*item, argument);
    // So that loads of its sizes can leave loops and branches.
    Argument* descriptor = parameter_for(*item, {Kind::argument, argument.offset});
    descriptor->addAttrs(AttrBuilder(context)
                             .addDereferenceableAttr(sizeof(abi::ImageDescriptor))
                             .addAlignmentAttr(alignof(abi::ImageDescriptor)));
  }

  give_roles_to_callees(*item, passed_on, is_checked);
  for (Function* function : item_and_callees(*item)) answer_item_queries(*function, info, variant);
  return item;
}

}  // namespace claro::compiler
