#include "compiler/frontend/kernel_info.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "abi/targets.h"
#include "compiler/common/has_loops.h"
#include "compiler/common/ir.h"
#include "compiler/common/scalar_names.h"
#include "compiler/frontend/optional_builtins.h"
#include "compiler/library/builtin_library.h"
#include "compiler/lowering/blocks.h"
#include "compiler/lowering/local_layout.h"
#include "compiler/lowering/private_pointers.h"
#include "compiler/lowering/program_variables.h"
#include "compiler/lowering/reference_graph.h"
#include "compiler/lowering/spir.h"
#include "support/text.h"

namespace claro::compiler {
namespace {

using abi::AddressSpace;
using abi::ArgumentKind;

constexpr const char* kSubGroupSize = "intel_reqd_sub_group_size";

const llvm::Metadata* metadata_element(const llvm::Function& kernel, llvm::StringRef list, unsigned index) {
  const llvm::MDNode* node = kernel.getMetadata(list);
  return node != nullptr && index < node->getNumOperands() ? node->getOperand(index).get() : nullptr;
}

llvm::StringRef metadata_text(const llvm::Argument& argument, llvm::StringRef list) {
  const llvm::Metadata* element = metadata_element(*argument.getParent(), list, argument.getArgNo());
  const auto* text = llvm::dyn_cast_or_null<llvm::MDString>(element);
  return text != nullptr ? text->getString() : "";
}

uint32_t metadata_number(const llvm::Function& kernel, llvm::StringRef list, unsigned index) {
  const auto* number = llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(metadata_element(kernel, list, index));
  return number != nullptr ? number->getLimitedValue(UINT32_MAX) : 0;
}

std::array<uint32_t, 3> group_size_attribute(const llvm::Function& kernel, llvm::StringRef name) {
  return {metadata_number(kernel, name, 0), metadata_number(kernel, name, 1), metadata_number(kernel, name, 2)};
}

std::string type_name(const llvm::Type& type, bool is_signed) {
  if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(&type))
    return cat(type_name(*vector->getElementType(), is_signed), vector->getNumElements());
  const unsigned bits = type.getScalarSizeInBits();
  return type.isFloatingPointTy() ? real_name(bits) : integer_name(bits, is_signed);
}

std::string attribute_text(const llvm::Function& kernel) {
  std::vector<std::string> attributes;
  for (const char* name : {"reqd_work_group_size", "work_group_size_hint"})
    if (kernel.hasMetadata(name))
      attributes.push_back(cat(name, '(', join(group_size_attribute(kernel, name), ","), ')'));
  if (kernel.hasMetadata(kSubGroupSize))
    attributes.push_back(cat(kSubGroupSize, '(', metadata_number(kernel, kSubGroupSize, 0), ')'));
  const char* hint = "vec_type_hint";
  if (const auto* sample = llvm::mdconst::dyn_extract_or_null<llvm::Constant>(metadata_element(kernel, hint, 0)))
    attributes.push_back(cat(hint, '(', type_name(*sample->getType(), metadata_number(kernel, hint, 1) != 0), ')'));
  return join(attributes, " ");
}

ArgumentKind kind_of(const llvm::Argument& argument) {
  if (points_into(argument, AddressSpace::global)) return ArgumentKind::global_pointer;
  if (points_into(argument, AddressSpace::constant)) return ArgumentKind::constant_pointer;
  if (points_into(argument, AddressSpace::local)) return ArgumentKind::local_pointer;
  const auto* special = llvm::dyn_cast<llvm::TargetExtType>(argument.getType());
  if (special && special->getName() == "spirv.Queue") return ArgumentKind::queue;
  if (special && special->getName() == "spirv.Image") return ArgumentKind::image;
  if (special && special->getName() == "spirv.Sampler") return ArgumentKind::sampler;
  return special && special->getName() == "spirv.Pipe" ? ArgumentKind::pipe : ArgumentKind::value;
}

abi::ArgumentAccess access_of(const llvm::Argument& argument) {
  const llvm::StringRef access = metadata_text(argument, "kernel_arg_access_qual");
  if (access == "read_only") return abi::ArgumentAccess::read_only;
  if (access == "read_write") return abi::ArgumentAccess::read_write;
  return access == "write_only" ? abi::ArgumentAccess::write_only : abi::ArgumentAccess::none;
}

void describe_arguments(const llvm::Function& kernel, abi::KernelInfo& info, ErrorLog& errors) {
  const llvm::DataLayout& layout = kernel.getDataLayout();
  uint64_t end = 0;
  for (const llvm::Argument& argument : kernel.args()) {
    llvm::Type* type = argument.hasByValAttr() ? argument.getParamByValType() : argument.getType();
    const llvm::Align alignment =
        layout.getValueOrABITypeAlignment(argument.hasByValAttr() ? argument.getParamAlign() : std::nullopt, type);
    const uint64_t offset = llvm::alignTo(end, alignment), size = layout.getTypeAllocSize(type);
    const llvm::StringRef qualifiers = metadata_text(argument, "kernel_arg_type_qual");
    const abi::ArgumentInfo& added = info.arguments.emplace_back(abi::ArgumentInfo{
        .name = metadata_text(argument, "kernel_arg_name").str(),
        .type_name = metadata_text(argument, "kernel_arg_type").str(),
        .kind = kind_of(argument),
        .access = access_of(argument),
        .is_const = qualifiers.contains("const"),
        .is_restrict = qualifiers.contains("restrict"),
        .is_volatile = qualifiers.contains("volatile"),
        .offset = static_cast<uint32_t>(offset),
        .size = static_cast<uint32_t>(size),
        .is_integer = argument.getType()->isIntegerTy(),
    });
    if (type->isTargetExtTy() && added.kind == ArgumentKind::value)
      errors.error(kernel, cat("argument '", added.name, "' of kernel '", info.name, "' has type ", added.type_name,
                               ", which this device does not support"));
    end = offset + size;
    if (end > UINT32_MAX) return errors.error(kernel, cat("the arguments of kernel '", info.name, "' exceed 4 GiB"));
  }
  info.argument_bytes = end;
}

/// Clang puts every private variable at the start of its function.
uint64_t private_bytes(const llvm::Function& function) {
  uint64_t bytes = 0;
  for (const llvm::Instruction& instruction : function.getEntryBlock()) {
    const auto* alloca = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (alloca == nullptr) break;
    if (const auto size = alloca->getAllocationSize(function.getDataLayout()))
      bytes = llvm::SaturatingAdd(bytes, size->getFixedValue());
  }
  return bytes;
}

bool has_inline_assembly(const llvm::Function& function) {
  return llvm::any_of(llvm::instructions(function), [](const llvm::Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    return call && call->isInlineAsm();
  });
}

bool has_volatile_access(const llvm::Function& function, AddressSpace space) {
  return llvm::any_of(llvm::instructions(function), [&](const llvm::Instruction& instruction) {
    return instruction.isVolatile() && !instruction.isAtomic() &&
           llvm::any_of(instruction.operand_values(),
                        [&](const llvm::Value* each) { return points_into(*each, space); });
  });
}

void describe_reachable(const GlobalSet& reachable, abi::KernelInfo& info) {
  std::vector<llvm::GlobalVariable*> local_variables;
  bool needs_scratch = false, is_volatile = false, knows_sub_groups = false;
  info.observes_groups = info.has_loops = false;
  const bool has_local_arguments =
      llvm::any_of(info.arguments, [](const auto& argument) { return argument.kind == ArgumentKind::local_pointer; });
  info.cooperates = has_local_arguments;
  for (llvm::GlobalValue* global : reachable) {
    const auto* function = llvm::dyn_cast<llvm::Function>(global);
    if (function == nullptr) {
      if (points_into(*global, AddressSpace::local))
        local_variables.push_back(llvm::cast<llvm::GlobalVariable>(global));
    } else if (function->isDeclaration()) {
      info.uses_printf |= is_printf(*function);
      const BuiltinProperties builtin = properties_of(function->getName());
      info.observes_groups |= builtin.observes_groups;
      info.cooperates |= builtin.cooperates;
      info.uses_device_enqueue |= builtin.uses_device_enqueue;
      info.uses_sub_groups |= builtin.uses_sub_groups;
      knows_sub_groups |= builtin.uses_sub_groups && !builtin.needs_group_scratch;
      needs_scratch |= builtin.needs_group_scratch;
    } else {
      info.private_bytes = llvm::SaturatingAdd(info.private_bytes, private_bytes(*function));
      info.has_loops |= has_loops(*function);
      info.uses_inline_assembly |= has_inline_assembly(*function);
      info.is_unoptimized |= function->hasFnAttribute(kUnoptimizedAttribute);
      is_volatile |= has_volatile_access(*function, AddressSpace::local) ||
                     has_volatile_access(*function, AddressSpace::generic) ||
                     (function->getParent()->getModuleFlag(kPrivatePointsAnywhere) &&
                      has_volatile_access(*function, AddressSpace::private_memory));
    }
  }
  info.local_bytes = lay_out_local_variables(local_variables).bytes;
  if (needs_scratch) info.local_bytes = llvm::SaturatingAdd(info.local_bytes, abi::primitive::kGroupScratchBytes);
  info.cooperates |= info.uses_inline_assembly || !local_variables.empty();
  info.observes_groups |= info.cooperates;
  // Code that is written for sub-groups counts on their size.
  info.relies_on_warps = is_volatile && !knows_sub_groups && (has_local_arguments || !local_variables.empty());
}

/// Code for Intel's GPUs takes a row of 8 work-items for a sub-group, often without saying so.
uint32_t implied_sub_group_size(const GlobalSet& reachable, const abi::KernelInfo& info) {
  constexpr uint32_t kRow = 8;
  const auto is_intels = [](const llvm::GlobalValue* global) {
    return global->isDeclaration() &&
           llvm::is_contained(features_of_builtin(llvm::demangle(global->getName())), "cl_intel_subgroups");
  };
  return info.required_group_size[0] == kRow && llvm::any_of(reachable, is_intels) ? kRow : 0;
}

abi::KernelInfo describe(llvm::Function& kernel, ReferenceGraph& graph, ErrorLog& errors) {
  // This comes first because it loads the kernel, and with it the kernel's metadata.
  const GlobalSet reachable = graph.reachable_from({&kernel});
  abi::KernelInfo info{
      .name = kernel.getName().str(),
      .attributes = attribute_text(kernel),
      .required_group_size = group_size_attribute(kernel, "reqd_work_group_size"),
      .uniform_groups_only = kernel.getFnAttribute("uniform-work-group-size").getValueAsString() == "true",
      .required_sub_group_size = metadata_number(kernel, kSubGroupSize, 0),
  };
  describe_arguments(kernel, info, errors);
  describe_reachable(reachable, info);
  if (info.required_sub_group_size == 0) info.required_sub_group_size = implied_sub_group_size(reachable, info);
  return info;
}

}  // namespace

abi::KernelInfo describe_kernel(llvm::Function& kernel, ErrorLog& errors) {
  ReferenceGraph graph;
  return describe(kernel, graph, errors);
}

abi::ProgramInfo describe_program(llvm::Module& module, ErrorLog& errors) {
  abi::ProgramInfo info{.variables = ProgramVariables(module).describe()};
  ReferenceGraph graph;
  for (llvm::Function& function : module)
    if (is_kernel(function))
      (is_block_kernel(function) ? info.blocks : info.kernels).push_back(describe(function, graph, errors));
  return info;
}

void check_sub_group_size(const llvm::Function& function, std::string_view target, ErrorLog& errors) {
  const uint32_t required = is_kernel(function) ? metadata_number(function, kSubGroupSize, 0) : 0;
  const std::vector<size_t> sizes = abi::target_named(target).sub_group_sizes();
  if (required == 0 || llvm::is_contained(sizes, required)) return;
  errors.error(function, cat("kernel ", quoted_name(function.getName()), " has ", kSubGroupSize, '(', required,
                             "), but the sub-groups of this device have ", join(sizes, " or "), " work-items"));
}

}  // namespace claro::compiler
