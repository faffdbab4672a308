#include "compiler/cpu/parameters.h"

#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>

#include <stdexcept>

#include "abi/image.h"
#include "abi/primitives.h"
#include "compiler/lowering/local_layout.h"
#include "compiler/vectorizer/annotations.h"
#include "compiler/vectorizer/shape_analysis.h"
#include "support/text.h"

namespace claro::compiler {
namespace {

using namespace llvm;
using Kind = Role::Kind;

constexpr StringLiteral kRoleAttribute = "claro-role";
constexpr auto kRoleNames = std::to_array<std::string_view>(
    {"argument",      "argument_address", "local_argument", "image_pixels",  "global_size",
     "global_offset", "group_count",      "enqueued_size",  "group_id",      "origin",
     "local_size",    "local_id",         "dimensions",     "printf_buffer", "program_variables",
     "outbox",        "local_bytes",      "sub_group_id",   "local_memory",  "private_memory",
     "lane",          "carried_in",       "carried_out"});

std::string text_of(Role role) { return cat(kRoleNames[static_cast<size_t>(role.kind)], '.', role.index); }

struct Parameter {
  Role role;
  Type* type;
  SmallVector<StringRef, 3> annotations;
};

Parameter for_argument(const Argument& argument, const abi::ArgumentInfo& info, const abi::CpuVariant& variant) {
  Type* type = argument.getType();
  if (argument.hasByValAttr()) return {{Kind::argument_address, info.offset}, type, {annotation::kSmall}};
  if (info.kind == abi::ArgumentKind::local_pointer)
    return {{Kind::local_argument, info.offset}, type, {annotation::kSmall, annotation::kScratch}};
  if (type->isPointerTy() && !variant.large_buffers) return {{Kind::argument, info.offset}, type, {annotation::kSmall}};
  return {{Kind::argument, info.offset}, type, {}};
}

/// Programs order plain accesses by atomic or volatile ones elsewhere, and without a fence. Those keep their order.
void mark_separate_arguments(MutableArrayRef<Parameter> arguments, const Function& kernel, const abi::KernelInfo& info,
                             const abi::CpuVariant& variant) {
  if (any_of(instructions(kernel), [](const Instruction& each) { return each.isAtomic() || each.isVolatile(); }))
    return;
  for (auto [parameter, about] : zip_equal(arguments, info.arguments))
    if (about.kind == abi::ArgumentKind::local_pointer ||
        (about.kind == abi::ArgumentKind::global_pointer && !variant.overlapping_buffers))
      parameter.annotations.push_back(annotation::kSeparate);
}

/// As a parameter, an image's pixels are an object like any buffer, with 32-bit offsets and certain strides.
void add_pixel_parameters(SmallVectorImpl<Parameter>& all, const Function& kernel, const abi::KernelInfo& info,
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

/// The header and the pointers' extents, which follow the arguments in their block.
void add_check_parameters(SmallVectorImpl<Parameter>& all, LLVMContext& context, const abi::KernelInfo& info) {
  const auto add_words = [&](uint32_t start, size_t bytes) {
    for (uint32_t offset = 0; offset < bytes; offset += sizeof(uint64_t))
      all.push_back({{Kind::argument, start + offset}, Type::getInt64Ty(context)});
  };
  add_words(abi::check_header_offset(info), sizeof(abi::CheckHeader));
  for (const auto& [index, argument] : enumerate(info.arguments))
    if (argument.is_pointer()) add_words(abi::extent_offset(info, index), offsetof(abi::Extent, object));
}

void add_launch_parameters(SmallVectorImpl<Parameter>& all, LLVMContext& context, const abi::CpuVariant& variant) {
  using namespace annotation;
  Type *word = Type::getInt32Ty(context), *size = Type::getInt64Ty(context);
  const auto pointer = [&](abi::AddressSpace space) { return PointerType::get(context, static_cast<unsigned>(space)); };
  const bool rows = variant.lanes == abi::Lanes::rows;
  for (unsigned d = 0; d < 3; ++d) {
    for (const Kind kind : {Kind::global_size, Kind::global_offset, Kind::group_count, Kind::group_id})
      all.push_back({{kind, d}, size});
    all.push_back({{Kind::enqueued_size, d}, word});
    SmallVector<StringRef, 3> whole_vectors, id{rows ? kPerVector : kVarying};
    if (rows && d == 0) id = {kConsecutive, kAligned};
    if (rows && d == 0 && !variant.partial_vectors) whole_vectors = {kAligned};
    all.push_back({{Kind::origin, d}, size, whole_vectors});
    all.push_back({{Kind::local_size, d}, word, whole_vectors});
    all.push_back({{Kind::local_id, d}, word, id});
  }
  Type* private_pointer = pointer(abi::AddressSpace::private_memory);
  all.append({{{Kind::dimensions}, word},
              {{Kind::printf_buffer}, pointer(abi::AddressSpace::global)},
              {{Kind::program_variables}, pointer(abi::AddressSpace::global), {kSmall}},
              {{Kind::outbox}, pointer(abi::AddressSpace::global)},
              {{Kind::local_bytes}, size},
              {{Kind::sub_group_id}, word, {kPerVector}},
              {{Kind::local_memory}, pointer(abi::AddressSpace::local), {kSmall, kScratch}},
              {{Kind::private_memory}, private_pointer, {kSmall, kScratch, kPerVector}},
              {{Kind::lane}, word, {kConsecutive, kAligned}},
              {{Kind::carried_in}, private_pointer},
              {{Kind::carried_out}, private_pointer}});
}

Function* declare_item(Function& kernel, ArrayRef<Parameter> parameters) {
  LLVMContext& context = kernel.getContext();
  const auto types = to_vector(map_range(parameters, [](const Parameter& parameter) { return parameter.type; }));
  Function* item = Function::Create(FunctionType::get(Type::getVoidTy(context), types, false),
                                    Function::InternalLinkage, kernel.getName() + ".item", kernel.getParent());
  item->addFnAttrs(AttrBuilder(context, kernel.getAttributes().getFnAttrs()).removeAttribute(Attribute::Memory));
  for (auto [argument, parameter] : zip_equal(item->args(), parameters)) {
    argument.setName(text_of(parameter.role));
    argument.addAttr(Attribute::get(context, kRoleAttribute, text_of(parameter.role)));
    for (const StringRef name : parameter.annotations) argument.addAttr(Attribute::get(context, name));
    const Kind kind = parameter.role.kind;
    if (kind != Kind::lane && kind != Kind::local_id && kind != Kind::local_size && kind != Kind::enqueued_size)
      continue;
    const bool is_size = kind == Kind::local_size || kind == Kind::enqueued_size;
    argument.addAttr(
        Attribute::get(context, Attribute::Range, ConstantRange(APInt(32, is_size), APInt(32, INT32_MAX))));
  }
  return item;
}

class PrimitiveLowering {
 public:
  PrimitiveLowering(Function& item, const abi::KernelInfo& info, const abi::CpuVariant& variant)
      : item_(item), info_(info), variant_(variant), builder_(item.getContext()) {}

  /// Null if `call` is not one of the queries.
  Value* value_of(CallInst& call) {
    using namespace abi::primitive;
    builder_.SetInsertPoint(&call);
    const std::string_view name = call.getCalledOperand()->getName();
    for (const auto& [primitive, kind] : {std::pair{kDimensions, Kind::dimensions},
                                          {kPrintfBuffer, Kind::printf_buffer},
                                          {kProgramVariables, Kind::program_variables},
                                          {kOutbox, Kind::outbox},
                                          {kSubGroupId, Kind::sub_group_id},
                                          {kLane, Kind::lane}})
      if (name == primitive) return parameter_for(item_, {kind});
    if (name == kGlobalId) return by_dimension(call, Kind::origin);
    for (const auto& [primitive, kind] : {std::pair{kGlobalSize, Kind::global_size},
                                          {kGlobalOffset, Kind::global_offset},
                                          {kLocalId, Kind::local_id},
                                          {kLocalSize, Kind::local_size},
                                          {kEnqueuedLocalSize, Kind::enqueued_size},
                                          {kGroupId, Kind::group_id},
                                          {kGroupCount, Kind::group_count}})
      if (name == primitive) return by_dimension(call, kind);
    return nullptr;
  }

 private:
  Value* by_dimension(CallInst& call, Kind kind) {
    const auto* dimension = dyn_cast<ConstantInt>(call.getArgOperand(0));
    if (!dimension || dimension->uge(3)) throw std::runtime_error("a work-item primitive has no constant dimension");
    const unsigned d = abi::turned<unsigned>({0, 1, 2}, variant_.axis)[dimension->getZExtValue()];
    if (kind == Kind::origin) return global_id(d);
    return variant_.packs_groups ? derive(kind, d) : query(kind, d);
  }

  Value* global_id(unsigned d) { return builder_.CreateAdd(query(Kind::origin, d), query(Kind::local_id, d)); }

  /// The answer in a packed group. Where a kernel puts its global id together again, the divisions cancel.
  Value* derive(Kind kind, unsigned d) {
    const auto divide = [&](Instruction::BinaryOps operation, Value* dividend) {
      Value* word = builder_.CreateTrunc(dividend, builder_.getInt32Ty());
      return builder_.CreateZExt(builder_.CreateBinOp(operation, word, builder_.getInt32(variant_.group_size[d])),
                                 dividend->getType());
    };
    switch (kind) {
      case Kind::local_size:
      case Kind::enqueued_size:
        return builder_.getInt64(variant_.group_size[d]);
      case Kind::local_id:
        return divide(Instruction::URem, global_id(d));
      case Kind::group_id:
        return divide(Instruction::UDiv, global_id(d));
      case Kind::group_count:
        return divide(Instruction::UDiv, query(Kind::global_size, d));
      default:
        return query(kind, d);
    }
  }

  Value* query(Kind kind, unsigned d) {
    const uint32_t required = info_.observes_groups ? info_.required_group_size[d] : 0;
    if (required > 0 && (kind == Kind::enqueued_size || (kind == Kind::local_size && info_.uniform_groups_only)))
      return builder_.getInt64(required);
    if (required == 1 && kind == Kind::local_id) return builder_.getInt64(0);
    return builder_.CreateZExt(parameter_for(item_, {kind, d}), builder_.getInt64Ty());
  }

  Function& item_;
  const abi::KernelInfo& info_;
  const abi::CpuVariant& variant_;
  IRBuilder<> builder_;
};

}  // namespace

Role Role::of(const Argument& parameter) {
  const auto [name, index] = parameter.getAttributes().getAttribute(kRoleAttribute).getValueAsString().split('.');
  Role role{static_cast<Kind>(find(kRoleNames, std::string_view(name)) - kRoleNames.begin())};
  index.getAsInteger(10, role.index);
  return role;
}

bool has_roles(const Function& function) {
  return !function.arg_empty() && function.getArg(0)->hasAttribute(kRoleAttribute);
}

Argument* parameter_for(Function& item, Role role) {
  const std::string text = text_of(role);
  for (Argument& parameter : item.args())
    if (parameter.getAttributes().getAttribute(kRoleAttribute).getValueAsString() == text) return &parameter;
  throw std::runtime_error(cat("function '", item.getName().str(), "' has no parameter for ", text));
}

Function* make_item_function(Function& kernel, const abi::KernelInfo& info, const abi::CpuVariant& variant) {
  SmallVector<Parameter, 48> parameters;
  for (const auto& [argument, about] : zip_equal(kernel.args(), info.arguments))
    parameters.push_back(for_argument(argument, about, variant));
  mark_separate_arguments(parameters, kernel, info, variant);
  add_pixel_parameters(parameters, kernel, info, variant);
  if (variant.checks != abi::Checks::none) add_check_parameters(parameters, kernel.getContext(), info);
  add_launch_parameters(parameters, kernel.getContext(), variant);
  Function* item = declare_item(kernel, parameters);
  item->splice(item->begin(), &kernel);
  item->setSubprogram(kernel.getSubprogram());

  IRBuilder<> builder(&item->getEntryBlock().front());
  for (auto [from, to] : zip(kernel.args(), item->args())) {
    if (from.hasByValAttr()) {
      AllocaInst* own_copy = builder.CreateAlloca(from.getParamByValType());
      own_copy->setAlignment(std::max(own_copy->getAlign(), from.getParamAlign().valueOrOne()));
      from.replaceAllUsesWith(own_copy);
      const Align in_block = std::min(from.getParamAlign().valueOrOne(), Align(abi::kMaxAlignment));
      builder.CreateMemCpy(own_copy, own_copy->getAlign(), &to, in_block,
                           *own_copy->getAllocationSize(item->getDataLayout()));
      to.addAttr(Attribute::NoAlias);
      to.addAttr(Attribute::ReadOnly);
      to.addAttr(Attribute::getWithAlignment(item->getContext(), in_block));
      to.addAttr(Attribute::getWithDereferenceableBytes(item->getContext(),
                                                        std::max<uint64_t>(1, info.arguments[from.getArgNo()].size)));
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
    descriptor->addAttrs(AttrBuilder(item->getContext())
                             .addDereferenceableAttr(sizeof(abi::ImageDescriptor))
                             .addAlignmentAttr(alignof(abi::ImageDescriptor)));
  }

  PrimitiveLowering lowering(*item, info, variant);
  for (Instruction& instruction : make_early_inc_range(instructions(*item))) {
    auto* call = dyn_cast<CallInst>(&instruction);
    Value* value = call ? lowering.value_of(*call) : nullptr;
    if (!value) continue;
    call->replaceAllUsesWith(value);
    call->eraseFromParent();
  }
  return item;
}

void place_local_variables(Function& item) {
  SmallVector<GlobalVariable*> variables;
  for (GlobalVariable& variable : item.getParent()->globals()) {
    variable.removeDeadConstantUsers();
    if (variable.getAddressSpace() == static_cast<unsigned>(abi::AddressSpace::local) && !variable.use_empty())
      variables.push_back(&variable);
  }
  convertUsersOfConstantsToInstructions(SmallVector<Constant*>(variables.begin(), variables.end()));
  const LocalLayout layout = lay_out_local_variables(variables);
  IRBuilder<> builder(&item.getEntryBlock().front());
  for (const auto [variable, offset] : zip_equal(variables, layout.offsets)) {
    Value* place = builder.CreatePtrAdd(parameter_for(item, {Kind::local_memory}), builder.getInt64(offset));
    variable->removeDeadConstantUsers();
    variable->replaceAllUsesWith(place);
    variable->eraseFromParent();
  }
}

}  // namespace claro::compiler
