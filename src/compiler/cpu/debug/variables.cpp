#include "compiler/cpu/debug/variables.h"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/common/ir.h"
#include "compiler/cpu/debug/work_item.h"
#include "compiler/cpu/roles.h"
#include "compiler/lowering/program_variables.h"
#include "compiler/lowering/spir.h"
#include "support/text.h"

namespace claro::compiler {
namespace {

using namespace llvm;

/// Marks have this name and an address space. Their metadata of this name is !{variable, expression}, or empty for the
/// work-item's ids.
constexpr StringLiteral kPin = "__claro_pin";

void pin(IRBuilder<>& builder, Value* address, ArrayRef<Metadata*> description, bool is_checked) {
  const std::string name = cat(std::string_view(kPin), '.', address->getType()->getPointerAddressSpace());
  Function* mark = declare_opaque(*builder.GetInsertBlock()->getModule(), name, builder.getVoidTy(), address);
  LLVMContext& context = builder.getContext();
  if (is_checked) {
    mark->addParamAttr(0, Attribute::ReadOnly);
    mark->addParamAttr(0, Attribute::getWithCaptureInfo(context, CaptureInfo::none()));
  }
  builder.CreateCall(mark, address)->setMetadata(kPin, MDNode::get(context, description));
}

DIGlobalVariable* description_of(const GlobalVariable& variable) {
  const auto* described = dyn_cast_or_null<DIGlobalVariableExpression>(variable.getMetadata(LLVMContext::MD_dbg));
  return described && !described->getVariable()->getName().empty() ? described->getVariable() : nullptr;
}

void pin_declared(Function& function, bool is_checked) {
  SmallVector<DbgVariableRecord*> records;
  for (Instruction& instruction : instructions(function))
    for (DbgVariableRecord& record : filterDbgVars(instruction.getDbgRecordRange()))
      if (record.isDbgDeclare() && isa_and_nonnull<AllocaInst, Argument>(record.getAddress()))
        records.push_back(&record);
  for (DbgVariableRecord* record : records) {
    IRBuilder<> builder(record->getMarker()->MarkedInstr);
    builder.SetCurrentDebugLocation(record->getDebugLoc());
    unsigned space = 0;
    auto* expression = const_cast<DIExpression*>(DIExpression::extractAddressClass(record->getExpression(), space));
    pin(builder, record->getAddress(), {record->getVariable(), expression}, is_checked);
  }
}

/// Empty if the address takes more than an offset to find.
std::optional<Home> home_of(Value* address) {
  using namespace PatternMatch;
  Home home;
  for (Value *start = nullptr, *step = nullptr;
       match(address = address->stripPointerCasts(), m_PtrAdd(m_Value(start), m_Value(step))); address = start) {
    if (const auto* offset = dyn_cast<ConstantInt>(step))
      home.offset += offset->getZExtValue();
    else if (!match(step, m_Mul(m_Value(), m_ConstantInt(home.lane_stride))))
      return std::nullopt;
  }
  const auto* parameter = dyn_cast<Argument>(address);
  if (isa<CallInst>(address) && calls_primitive(*cast<CallInst>(address), abi::primitive::kFrame))
    home.base = Base::frame;
  else if (parameter && has_role(*parameter) && Role::of(*parameter).kind == Role::Kind::local_memory)
    home.base = Base::local_memory;
  else if (!parameter || !has_role(*parameter) || Role::of(*parameter).kind != Role::Kind::private_memory)
    return std::nullopt;
  return home;
}

DIType* array_of_lanes(Module& module, DIType* type, unsigned width, uint64_t stride) {
  DIBuilder builder(module);
  const auto number = [&](uint64_t value) {
    return ConstantAsMetadata::get(ConstantInt::get(Type::getInt64Ty(module.getContext()), value));
  };
  Metadata* lanes = builder.getOrCreateSubrange(number(width), nullptr, nullptr, number(stride));
  return builder.createArrayType(8 * stride * width, 0, type, builder.getOrCreateArray(lanes));
}

}  // namespace

void pin_variables(Module& module, bool is_checked) {
  Function& kernel = *find_if(module, [](const Function& each) { return is_kernel(each) && !each.hasLocalLinkage(); });
  for (Function* function : to_vector(make_pointer_range(module))) pin_declared(*function, is_checked);
  IRBuilder<> builder(&*kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  builder.SetCurrentDebugLocation({});
  pin(builder, emit_work_item(builder), {}, is_checked);
  for (GlobalVariable& variable : module.globals())
    if (points_into(variable, abi::AddressSpace::local) && description_of(variable))
      pin(builder, &variable, {description_of(variable), nullptr}, is_checked);
}

bool is_only_for_debugger(const Use& use) {
  const auto is_pin = [](const User* user) { return cast<Instruction>(user)->hasMetadata(kPin); };
  const auto* store = dyn_cast<StoreInst>(use.getUser());
  if (!store) return is_pin(use.getUser());
  const auto* variable = dyn_cast<AllocaInst>(store->getPointerOperand());
  return variable && all_of(variable->users(), [&](const User* user) {
           return is_pin(user) || cast<Instruction>(user)->isLifetimeStartOrEnd() ||
                  (isa<StoreInst>(user) && user->getOperand(0) != variable);
         });
}

BaseValues bases_of(Function& function) {
  using Kind = Role::Kind;
  Value* arena = parameter_for(function, {Kind::private_memory});
  Instruction& first = function.getEntryBlock().front();
  return {arena, parameter_for(function, {Kind::local_memory}), parameter_for(function, {Kind::program_variables}),
          calls_primitive(first, abi::primitive::kFrame) ? &first : arena};
}

Variables::Variables(Module& module) : module_(module) {
  const ProgramVariables shared(module);
  for (GlobalVariable& variable : module.globals()) {
    DIGlobalVariable* description = description_of(variable);
    if (description && is_contained(shared.list(), &variable))
      add({description, {Base::program_variables, shared.offset_of(&variable)}}, nullptr);
    else if (description && !points_into(variable, abi::AddressSpace::local))
      constants_.emplace_back(&variable, description);
  }
}

void Variables::add(const Variable& variable, DILocation* inlined_at) {
  auto* scope = dyn_cast_or_null<DILocalScope>(variable.description->getScope());
  if (scope) {
    scope = scope->getNonLexicalBlockFileScope();
    names_.insert(variable.description->getName());
  }
  std::vector<Variable>& list =
      isa<DILocalVariable>(variable.description) ? by_instance_[{scope, inlined_at}] : lasting_[scope];
  if (none_of(list, [&](const Variable& each) { return each.description == variable.description; }))
    list.push_back(variable);
}

void Variables::locate(Module& module, unsigned width) {
  width_ = width;
  work_item_type_ = describe_work_item(module);
  for (Function& function : module) {
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      const MDNode* about = instruction.getMetadata(kPin);
      if (!about) continue;
      const std::optional<Home> home = home_of(instruction.getOperand(0));
      if (home && about->getNumOperands() == 0) {
        work_item_ = *home;
      } else if (home) {
        const auto* expression = cast_or_null<DIExpression>(about->getOperand(1));
        const ArrayRef<uint64_t> operations = expression ? expression->getElements() : ArrayRef<uint64_t>();
        if (width == 1 || operations.empty())
          add({cast<DIVariable>(about->getOperand(0)), *home, operations},
              instruction.getDebugLoc() ? instruction.getDebugLoc().getInlinedAt() : nullptr);
      }
      instruction.eraseFromParent();
    }
  }
}

StringRef Variables::work_item_name() const { return names_.contains("work_item") ? "__work_item" : "work_item"; }

Variables::Declarations::Declarations(const Variables& variables, FunctionScopes& scopes, const BaseValues& slots)
    : variables_(variables), scopes_(scopes), slots_(slots) {}

void Variables::Declarations::add(DILocation* location) {
  for (; location; location = location->getInlinedAt())
    for (DIScope* scope = location->getScope(); isa_and_nonnull<DILocalScope>(scope);
         scope = isa<DISubprogram>(scope) ? nullptr : scope->getScope())
      if (seen_.insert({cast<DILocalScope>(scope), location->getInlinedAt()}).second)
        add(cast<DILocalScope>(scope), location->getInlinedAt());
}

void Variables::Declarations::add(DILocalScope* scope, DILocation* inlined_at) {
  DILocalScope* own = scopes_.moved(scope, inlined_at != nullptr);
  DILocation* call = inlined_at ? scopes_.moved(inlined_at) : nullptr;
  const auto find = [](const auto& lists, const auto& key) {
    const auto found = lists.find(key);
    return found == lists.end() ? ArrayRef<Variable>() : ArrayRef(found->second);
  };
  const auto make = [&](DILocalScope* in, StringRef name, DIType* type, const Home& home, unsigned argument) {
    if (variables_.width_ > 1 && home.lane_stride != 0)
      type = array_of_lanes(variables_.module_, type, variables_.width_, home.lane_stride);
    return DILocalVariable::get(in->getContext(), in, name, nullptr, 0, type, argument, DINode::FlagZero, 0, nullptr);
  };
  const auto declare_all = [&](ArrayRef<Variable> list, DILocalScope* in) {
    for (const auto& [description, home, operations] : list) {
      const auto* local = dyn_cast<DILocalVariable>(description);
      declare(make(in, description->getName(), description->getType(), home, local ? local->getArg() : 0), home,
              operations, call);
    }
  };

  // The function's own parameters and variables serve all copies of its code.
  const bool is_outermost = isa<DISubprogram>(scope) && !inlined_at;
  const ArrayRef<Variable> automatic = find(variables_.by_instance_, Instance(scope, inlined_at));
  if (!is_outermost || !std::exchange(has_outermost_, true))
    for (const ArrayRef<Variable> list : {automatic, find(variables_.lasting_, scope)})
      declare_all(list, is_outermost ? scopes_.subprogram() : own);
  if (!isa<DISubprogram>(scope)) return;

  // A debugger does not look beyond an inlined function for names.
  for (const Variable& shared : find(variables_.lasting_, nullptr)) {
    const auto hides_it = [&](const Variable& each) {
      return each.description->getName() == shared.description->getName();
    };
    if (none_of(automatic, hides_it)) declare_all(shared, own);
  }
  const Home& ids = variables_.work_item_;
  declare(make(own, variables_.work_item_name(), variables_.work_item_type_, ids, 0), ids, {}, call);
}

void Variables::Declarations::declare(DILocalVariable* variable, const Home& home, ArrayRef<uint64_t> operations,
                                      DILocation* inlined_at) {
  auto* slot = cast<AllocaInst>(slots_[static_cast<size_t>(home.base)]);
  LLVMContext& context = slot->getContext();
  SmallVector<uint64_t> way{dwarf::DW_OP_deref, dwarf::DW_OP_plus_uconst, home.offset};
  append_range(way, operations);
  slot->getParent()->insertDbgRecordBefore(
      DbgVariableRecord::createDVRDeclare(slot, variable, DIExpression::get(context, way),
                                          DILocation::get(context, 0, 0, variable->getScope(), inlined_at)),
      slot->getParent()->getTerminator()->getIterator());
}

void Variables::complete_unit(Module& module, SourceFiles& files) const {
  DICompileUnit& unit = debug_unit(module);
  files.add(unit);
  DIBuilder builder(module);
  SmallVector<Metadata*> globals;
  for (const auto& [constant, description] : constants_) {
    if (!constant) continue;
    DIGlobalVariableExpression* own = builder.createGlobalVariableExpression(&unit, description->getName(), "", nullptr,
                                                                             0, description->getType(), true);
    cast<GlobalVariable>(constant)->addDebugInfo(own);
    globals.push_back(own);
  }
  LLVMContext& context = module.getContext();
  unit.replaceGlobalVariables(MDTuple::get(context, globals));

  SmallVector<Metadata*> macros;
  append_range(macros, unit.getMacros());
  for (const auto& [name, value] : work_item_macros(work_item_name(), width_))
    macros.push_back(DIMacro::get(context, dwarf::DW_MACINFO_define, 0, name, value));
  // gdb has the macros only in files that the unit says it opens.
  const auto open = [&](unsigned line, DIFile* file, ArrayRef<Metadata*> included) {
    return DIMacroFile::get(context, dwarf::DW_MACINFO_start_file, line, file,
                            DIMacroNodeArray(MDTuple::get(context, included)));
  };
  SmallVector<Metadata*> others;
  for (DIFile* file : files.renamed())
    if (file != unit.getFile()) others.push_back(open(others.size() + 1, file, {}));
  macros.push_back(open(0, unit.getFile(), others));
  unit.replaceMacros(MDTuple::get(context, macros));
}

}  // namespace claro::compiler
