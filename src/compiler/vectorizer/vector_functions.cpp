#include "compiler/vectorizer/vector_functions.h"

#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/vectorizer/addresses.h"
#include "compiler/vectorizer/annotations.h"
#include "compiler/vectorizer/canonical_form.h"

namespace claro::compiler {

using namespace llvm;

VectorFunctions::Passing VectorFunctions::passing_of(Value* argument, const ValueForms& forms, unsigned width) {
  const Shape shape = forms.shape(argument);
  Passing passing{.value = argument->getType()};
  if (shape.is_exact()) passing.stride = shape.stride;
  passing.is_aligned = shape.is_exact() && argument->getType()->isIntegerTy() && !isa<Constant>(argument) &&
                       shape.zero_bits >= Log2_32(width);
  if (!argument->getType()->isPointerTy()) return passing;
  const AddressPattern address(argument, shape);
  if (!address.small_object) return passing;
  passing.object = address.small_object->getType();
  passing.is_scratch = address.scratch;
  passing.value =
      argument == address.small_object ? nullptr : IntegerType::get(argument->getContext(), shape.is_exact() ? 64 : 32);
  if (address.has_certain_stride() && isInt<32>(shape.stride)) passing.stride = shape.stride;
  return passing;
}

VectorFunctions::Pattern VectorFunctions::join(const Function& callee, Pattern pattern, const Pattern& other) {
  if (other.lanes == ActiveLanes::some) pattern.lanes = ActiveLanes::some;
  for (auto [a, b, parameter] : zip_equal(pattern.arguments, other.arguments, callee.args())) {
    if (a.stride != b.stride) a.stride.reset();
    a.is_aligned &= b.is_aligned && a.stride;
    a.is_scratch &= b.is_scratch;
    const auto is_short = [](const Passing& each) { return each.value && each.value->isIntegerTy(32); };
    if (a.object != b.object)
      a = {.value = parameter.getType(),
           .stride = (a.object && is_short(a)) || (b.object && is_short(b)) ? std::nullopt : a.stride};
    else if (a.object && (!a.stride || a.value != b.value))
      a.value = IntegerType::get(callee.getContext(), !a.stride || is_short(a) || is_short(b) ? 32 : 64);
  }
  return pattern;
}

const VectorFunctions::Form& VectorFunctions::form_for(Function& callee, Pattern pattern) {
  auto& known = by_callee_[&callee];
  for (const Form* form : known)
    if (join(callee, pattern, form->pattern) == form->pattern) return *form;
  // Each form is a copy of a large function. As each serves more calls than the last, there are few.
  if (!known.empty()) pattern = join(callee, std::move(pattern), known.back()->pattern);

  LLVMContext& context = callee.getContext();
  SmallVector<Type*> types;
  SmallVector<AttributeSet> annotations;
  for (const Passing& passing : pattern.arguments) {
    if (passing.object) {
      AttrBuilder marks(context);
      marks.addAttribute(annotation::kSmall);
      if (passing.is_scratch) marks.addAttribute(annotation::kScratch);
      types.push_back(passing.object);
      annotations.push_back(AttributeSet::get(context, marks));
    }
    if (!passing.value) continue;
    AttrBuilder marks(context);
    passing.stride ? marks.addAttribute(annotation::kStride, std::to_string(*passing.stride))
                   : marks.addAttribute(annotation::kVarying);
    if (passing.is_aligned) marks.addAttribute(annotation::kAligned);
    types.push_back(passing.value);
    annotations.push_back(AttributeSet::get(context, marks));
  }
  Function* scalar = Function::Create(FunctionType::get(callee.getReturnType(), types, false),
                                      Function::InternalLinkage, callee.getName() + ".form", callee.getParent());
  scalar->setAttributes(AttributeList::get(context, callee.getAttributes().getFnAttrs(), {}, annotations));
  Function* wide = declare_wide(*scalar, pattern.lanes);
  return *known.emplace_back(&forms_.emplace_back(Form{&callee, std::move(pattern), scalar, wide}));
}

Wide VectorFunctions::call(CallInst& call, ValueForms& forms, WideBuilder& builder) {
  Pattern pattern{.lanes = builder.is_masked() ? ActiveLanes::some : ActiveLanes::all};
  for (Value* argument : call.args()) pattern.arguments.push_back(passing_of(argument, forms, builder.width()));
  const Form& form = form_for(*call.getCalledFunction(), std::move(pattern));

  SmallVector<Value*, 16> arguments;
  for (const auto [argument, passing] : zip_equal(call.args(), form.pattern.arguments)) {
    if (!passing.object) {
      arguments.append(passing.stride ? Wide{forms.base(argument)} : forms.wide(argument));
      continue;
    }
    Addresses addresses(argument, forms, builder);
    Value* object = arguments.emplace_back(forms.base(addresses.small_object));
    if (!passing.stride) {
      arguments.push_back(addresses.locators());
    } else if (passing.value) {
      Value* address = builder.CreatePtrToInt(forms.base(argument), passing.value);
      arguments.push_back(builder.CreateSub(address, builder.CreatePtrToInt(object, passing.value)));
    }
  }
  if (form.pattern.lanes == ActiveLanes::some) arguments.push_back(builder.mask());
  Value* result = builder.CreateCall(form.wide, arguments);
  return result->getType()->isVoidTy()
             ? Wide()
             : to_vector<4>(map_range(seq(result->getType()->getStructNumElements()),
                                      [&](unsigned index) { return builder.CreateExtractValue(result, index); }));
}

void VectorFunctions::copy_body(const Form& form) {
  IRBuilder<> builder(BasicBlock::Create(form.scalar->getContext(), "arguments", form.scalar));
  ValueToValueMapTy copies;
  Argument* next = form.scalar->arg_begin();
  for (const auto [parameter, passing] : zip_equal(form.callee->args(), form.pattern.arguments)) {
    Value* value = next++;
    if (passing.object && passing.value)
      value = builder.CreatePtrAdd(value, builder.CreateSExt(next++, builder.getInt64Ty()));
    copies[&parameter] = passing.object ? builder.CreateAddrSpaceCast(value, parameter.getType()) : value;
  }
  SmallVector<BasicBlock*> blocks;
  for (BasicBlock& block : *form.callee)
    copies[&block] = blocks.emplace_back(CloneBasicBlock(&block, copies, "", form.scalar));
  remapInstructionsInBlocks(blocks, copies);
  builder.CreateBr(blocks.front());
}

Function* VectorFunctions::widen(Function& scalar, const ShapeAnalysis& shapes, ActiveLanes lanes) {
  Function* wide = declare_wide(scalar, lanes);
  define_wide(*wide, scalar, shapes, std::bind_front(&VectorFunctions::call, this));
  return wide;
}

void VectorFunctions::define_callees(function_ref<void(Function&, const ShapeAnalysis&)> see) {
  for (size_t next = 0; next < forms_.size(); ++next) {
    const Form& form = forms_[next];
    copy_body(form);
    canonicalize_control_flow(*form.scalar);
    {
      const ShapeAnalysis shapes(*form.scalar, width_of(*form.scalar));
      see(*form.scalar, shapes);
      define_wide(*form.wide, *form.scalar, shapes, std::bind_front(&VectorFunctions::call, this));
    }
    form.scalar->eraseFromParent();
  }
}

}  // namespace claro::compiler
