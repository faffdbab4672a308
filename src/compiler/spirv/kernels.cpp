#include "compiler/spirv/kernels.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/lowering/spir.h"
#include "compiler/spirv/argument_info.h"
#include "compiler/spirv/operation.h"
#include "compiler/spirv/symbols.h"

namespace claro::compiler::spirv {
namespace {

using abi::AddressSpace;
using llvm::Function;
using Functions = llvm::SetVector<const Function*>;
using Mode = spv::ExecutionMode;

/// The type in which the host passes an argument.
Type* passed_type(const Translation& translation, const llvm::Argument& parameter) {
  Type* type = parameter.getType();
  if (type->isAggregateType() || parameter.hasByValAttr())
    return translation.pointer_type(AddressSpace::private_memory);
  if (type->isIntegerTy(1)) return Type::getInt8Ty(type->getContext());
  if (points_into(parameter, AddressSpace::generic)) return translation.pointer_type(AddressSpace::global);
  if (points_into(parameter, AddressSpace::private_memory))
    fail("argument ", parameter.getArgNo(), " points to private memory, but is not passed by value");
  return type;
}

Value* receive(Translation& translation, llvm::Argument& passed, const llvm::Argument& parameter) {
  llvm::IRBuilder<>& builder = translation.builder;
  Type* type = parameter.getType();
  llvm::AttrBuilder attributes(type->getContext(), parameter.getAttributes());
  if (type->isAggregateType())
    attributes.addByValAttr(type).addAlignmentAttr(translation.module.getDataLayout().getABITypeAlign(type));
  passed.addAttrs(attributes);
  if (type->isAggregateType()) return builder.CreateLoad(type, &passed);
  if (type->isIntegerTy(1)) return builder.CreateIsNotNull(&passed);
  return type->isPointerTy() ? builder.CreateAddrSpaceCast(&passed, type) : &passed;
}

Function& create_kernel(Translation& translation, Lines& lines, const EntryPoint& entry,
                        const FunctionDefinition& code) {
  llvm::IRBuilder<>& builder = translation.builder;
  Function& body = *code.function;
  if (!body.getReturnType()->isVoidTy()) fail("a kernel cannot return a value");
  llvm::SmallVector<Type*> types;
  for (const llvm::Argument& parameter : body.args()) {
    const TypeDefinition type = translation.definitions.type(code.parameters[parameter.getArgNo()].type);
    if (type.type->isAggregateType() && (type.holds_handle || type.scalars > kMostScalarsInValue))
      fail("argument ", parameter.getArgNo(), " is too large, or holds an image, an event or the like");
    types.push_back(passed_type(translation, parameter));
  }
  Function& kernel = create_function(translation.module, llvm::FunctionType::get(builder.getVoidTy(), types, false),
                                     llvm::CallingConv::SPIR_KERNEL);
  give_public_name(kernel, entry.name);
  kernel.addFnAttr("uniform-work-group-size", translation.settings.uniform_groups_only ? "true" : "false");

  builder.SetInsertPoint(llvm::BasicBlock::Create(builder.getContext(), "", &kernel));
  lines.enter(kernel);
  llvm::SmallVector<Value*> arguments;
  for (const auto& [passed, parameter] : llvm::zip_equal(kernel.args(), body.args()))
    arguments.push_back(receive(translation, passed, parameter));
  create_call(builder, body, arguments);
  builder.CreateRetVoid();
  describe_arguments(translation, code, kernel);
  return kernel;
}

void set_metadata(Function& kernel, llvm::StringRef kind, llvm::ArrayRef<llvm::Constant*> values) {
  llvm::SmallVector<llvm::Metadata*, 3> operands;
  for (llvm::Constant* value : values) operands.push_back(llvm::ConstantAsMetadata::get(value));
  kernel.setMetadata(kind, llvm::MDNode::get(kernel.getContext(), operands));
}

void set_sizes(Operation& in, Function& kernel, llvm::StringRef kind, unsigned count) {
  llvm::SmallVector<llvm::Constant*, 3> sizes;
  while (sizes.size() < count) {
    const uint64_t size = in.opcode == Op::OpExecutionModeId ? in.constant() : in.word();
    if (size == 0 || size > UINT32_MAX) fail(size, " is no size of a group");
    sizes.push_back(in.builder.getInt32(size));
  }
  set_metadata(kernel, kind, sizes);
}

void set_type_hint(Operation& in, Function& kernel) {
  llvm::IRBuilder<>& builder = in.builder;
  Type* const scalars[] = {builder.getInt8Ty(), builder.getInt16Ty(), builder.getInt32Ty(), builder.getInt64Ty(),
                           builder.getHalfTy(), builder.getFloatTy(), builder.getDoubleTy()};
  const uint32_t hint = in.word(), scalar = hint & 0xffff, count = hint >> 16;
  if (scalar >= std::size(scalars)) return;
  Type* type = count > 1 ? llvm::FixedVectorType::get(scalars[scalar], count) : scalars[scalar];
  set_metadata(kernel, "vec_type_hint", {llvm::PoisonValue::get(type), builder.getInt32(1)});
}

/// Returns whether the mode forbids fusing.
bool apply_mode(Operation in, Function& kernel) {
  in.id();
  const auto mode = in.literal<Mode>();
  if (mode == Mode::LocalSize || mode == Mode::LocalSizeId) set_sizes(in, kernel, "reqd_work_group_size", 3);
  if (mode == Mode::LocalSizeHint || mode == Mode::LocalSizeHintId) set_sizes(in, kernel, "work_group_size_hint", 3);
  if (mode == Mode::SubgroupSize) set_sizes(in, kernel, "intel_reqd_sub_group_size", 1);
  if (mode == Mode::VecTypeHint) set_type_hint(in, kernel);
  if (llvm::is_contained({Mode::Initializer, Mode::Finalizer, Mode::RoundingModeRTZ, Mode::RoundingModeRTPINTEL,
                          Mode::RoundingModeRTNINTEL, Mode::DenormFlushToZero},
                         mode))
    fail("Claro does not support the execution mode ", static_cast<uint32_t>(mode));
  return mode == Mode::ContractionOff;
}

void add_callees(Functions& functions) {
  for (size_t next = 0; next < functions.size(); ++next)
    for (const llvm::Instruction& instruction : llvm::instructions(*functions[next]))
      for (const Value* operand : instruction.operands())
        if (const auto* callee = llvm::dyn_cast<Function>(operand->stripPointerCasts())) functions.insert(callee);
}

/// What no kernel of this module reaches may be linked to one that forbids fusing.
void allow_fusing(const Translation& translation, Functions allowing, Functions forbidding) {
  add_callees(allowing);
  add_callees(forbidding);
  for (llvm::Instruction* instruction : translation.fusible)
    if (allowing.contains(instruction->getFunction()) && !forbidding.contains(instruction->getFunction()))
      instruction->setHasAllowContract(true);
}

}  // namespace

void create_kernels(Translation& translation, Lines& lines, std::span<const FunctionDefinition> functions) {
  llvm::DenseMap<Id, const FunctionDefinition*> by_id;
  for (const FunctionDefinition& function : functions) by_id[function.id] = &function;
  Functions allowing, forbidding;
  for (const EntryPoint& entry : translation.annotations.entry_points()) {
    blame(*entry.instruction, [&] {
      const FunctionDefinition* code = by_id.lookup(entry.function);
      if (!code || code->body.empty()) fail('%', entry.function, " is no function that the module defines");
      if (translation.blocks.contains(code->function)) return;
      Function& kernel = create_kernel(translation, lines, entry, *code);
      allowing.insert(&kernel);
      for (const Instruction* mode : translation.annotations.execution_modes(entry.function))
        blame(*mode, [&] {
          if (apply_mode(Operation(translation, *mode), kernel)) forbidding.insert(&kernel);
        });
    });
  }
  allow_fusing(translation, std::move(allowing), std::move(forbidding));
}

}  // namespace claro::compiler::spirv
