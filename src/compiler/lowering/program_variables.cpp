#include "compiler/lowering/program_variables.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>

#include <functional>
#include <stdexcept>

#include "compiler/lowering/spir.h"
#include "support/text.h"

namespace claro::compiler {
namespace {

using namespace llvm;
using Variables = SmallSetVector<GlobalVariable*, 8>;

constexpr StringLiteral kHostName = "claro-host-name";

void add_named_variables(Constant* constant, Variables& found) {
  if (auto* variable = dyn_cast<GlobalVariable>(constant)) found.insert(variable);
  if (!isa<ConstantExpr, ConstantAggregate>(constant)) return;
  for (Value* operand : constant->operands()) add_named_variables(cast<Constant>(operand), found);
}

/// For each variable with an initial value, the variables whose initial values name it.
using NamedBy = MapVector<GlobalVariable*, Variables>;

/// Those that are left when each is taken away once all that it names have been.
Variables find_variables_that_lead_to_rings(const NamedBy& named_by) {
  DenseMap<GlobalVariable*, unsigned> names_left;
  for (const Variables& users : make_second_range(named_by))
    for (GlobalVariable* user : users) ++names_left[user];
  const auto is_left = [&](GlobalVariable* variable) { return names_left.lookup(variable) != 0; };
  auto taken = to_vector(make_filter_range(make_first_range(named_by), std::not_fn(is_left)));
  while (!taken.empty())
    for (GlobalVariable* user : named_by.find(taken.pop_back_val())->second)
      if (--names_left[user] == 0) taken.push_back(user);
  return {from_range, make_filter_range(make_first_range(named_by), is_left)};
}

Variables find_shared_variables(Module& module) {
  Variables shared;
  DenseMap<GlobalVariable*, Variables> linked;
  NamedBy named_by;
  for (GlobalVariable& variable : module.globals()) {
    if (!variable.hasInitializer()) continue;
    if (points_into(variable, abi::AddressSpace::global) && !variable.isConstant()) shared.insert(&variable);
    named_by.try_emplace(&variable);
    Variables named;
    add_named_variables(variable.getInitializer(), named);
    for (GlobalVariable* other : named) {
      if (!other->hasInitializer()) continue;
      linked[&variable].insert(other);
      linked[other].insert(&variable);
      named_by[other].insert(&variable);
    }
  }
  shared.insert_range(find_variables_that_lead_to_rings(named_by));
  for (size_t next = 0; next < shared.size(); ++next) shared.insert_range(linked[shared[next]]);
  return shared;
}

Variables find_variables_for_host(Module& module) {
  Variables found;
  for (GlobalVariable& variable : module.globals())
    if (is_exported_to_host(variable)) found.insert(&variable);
  for (size_t next = 0; next < found.size(); ++next)
    if (found[next]->hasInitializer()) add_named_variables(found[next]->getInitializer(), found);
  found.remove_if([](const GlobalVariable* variable) { return !variable->hasInitializer(); });
  return found;
}

class InitialValue {
 public:
  InitialValue(const MapVector<GlobalVariable*, uint64_t>& offsets, const GlobalVariable& variable,
               abi::VariableBlock& block)
      : offsets_(offsets), variable_(variable), layout_(variable.getDataLayout()), block_(block) {}

  void write(Constant* value, uint64_t offset) {
    if (value->isNullValue() || isa<UndefValue>(value)) return;
    Type* type = value->getType();
    if (const auto* data = dyn_cast<ConstantDataSequential>(value))
      return write_bytes(data->getRawDataValues(), offset);
    if (auto* record = dyn_cast<StructType>(type)) {
      for (unsigned i = 0; i < record->getNumElements(); ++i)
        write(value->getAggregateElement(i), offset + layout_.getStructLayout(record)->getElementOffset(i));
    } else if (type->isArrayTy() || type->isVectorTy()) {
      const uint64_t count =
          type->isArrayTy() ? type->getArrayNumElements() : cast<FixedVectorType>(type)->getNumElements();
      const uint64_t step = layout_.getTypeAllocSize(type->getContainedType(0));
      for (uint64_t i = 0; i < count; ++i) write(value->getAggregateElement(i), offset + i * step);
    } else if (const auto* real = dyn_cast<ConstantFP>(value)) {
      write_integer(real->getValue().bitcastToAPInt(), offset);
    } else if (const auto* integer = dyn_cast<ConstantInt>(value)) {
      write_integer(integer->getValue(), offset);
    } else {
      write_address(value, offset);
    }
  }

 private:
  void write_bytes(StringRef bytes, uint64_t offset) {
    auto& runs = block_.contents;
    if (runs.empty() || runs.back().offset + runs.back().bytes.size() != offset) runs.push_back({offset});
    runs.back().bytes += bytes;
  }

  void write_integer(const APInt& bits, uint64_t offset) {
    write_bytes({reinterpret_cast<const char*>(bits.getRawData()), divideCeil(bits.getBitWidth(), 8)}, offset);
  }

  void write_address(Constant* value, uint64_t offset) {
    Value* pointer = value;
    if (const auto* integer = dyn_cast<PtrToIntOperator>(value); integer && value->getType()->isIntegerTy(64))
      pointer = integer->getOperand(0);
    APInt displacement(64, 0);
    if (pointer->getType()->isPointerTy())
      pointer = pointer->stripAndAccumulateConstantOffsets(layout_, displacement, true);
    if (isa<ConstantPointerNull>(pointer)) return write_integer(displacement, offset);
    if (Operator::getOpcode(pointer) == Instruction::IntToPtr && displacement.isZero())
      return write(cast<Constant>(cast<Operator>(pointer)->getOperand(0)), offset);
    const auto* target = offsets_.find(dyn_cast<GlobalVariable>(pointer));
    if (target == offsets_.end())
      throw std::runtime_error(cat("the initial value of '", variable_.getName().str(),
                                   "' is neither a number nor the address of a variable"));
    block_.pointers.push_back({offset, target->second + displacement.getZExtValue()});
  }

  const MapVector<GlobalVariable*, uint64_t>& offsets_;
  const GlobalVariable& variable_;
  const DataLayout& layout_;
  abi::VariableBlock& block_;
};

}  // namespace

void export_to_host(GlobalVariable& variable, StringRef name) { variable.addAttribute(kHostName, name); }

bool is_exported_to_host(const GlobalValue& global) {
  const auto* variable = dyn_cast<GlobalVariable>(&global);
  return variable && variable->hasInitializer() && variable->hasAttribute(kHostName);
}

ProgramVariables::ProgramVariables(Module& module) : module_(module) {
  for (GlobalVariable* variable : find_shared_variables(module)) add(*variable);
}

void ProgramVariables::add(GlobalVariable& variable) {
  if (offsets_.contains(&variable)) return;
  const DataLayout& layout = module_.getDataLayout();
  const Align alignment = layout.getValueOrABITypeAlignment(variable.getAlign(), variable.getValueType());
  const uint64_t offset = offsets_[&variable] = alignTo(bytes_, alignment);
  bytes_ = offset + layout.getTypeAllocSize(variable.getValueType());
  if (alignment > abi::kMaxAlignment || bytes_ > abi::kMaxVariableBytes) {
    throw std::runtime_error(cat("variable '", variable.getName().str(),
                                 "' does not fit: a program's variables may have ", abi::kMaxVariableBytes,
                                 " bytes in all and an alignment of ", abi::kMaxAlignment));
  }
}

abi::VariableBlock ProgramVariables::describe() const {
  ProgramVariables all = *this;
  for (GlobalVariable* variable : find_variables_for_host(module_)) all.add(*variable);
  abi::VariableBlock block{all.bytes_};
  for (const auto& [variable, offset] : all.offsets_) {
    InitialValue(all.offsets_, *variable, block).write(variable->getInitializer(), offset);
    const bool is_exported = is_exported_to_host(*variable);
    if (!is_exported && variable->hasLocalLinkage()) continue;
    const StringRef name = is_exported ? variable->getAttribute(kHostName).getValueAsString() : variable->getName();
    block.named.push_back({name.str(), offset, module_.getDataLayout().getTypeAllocSize(variable->getValueType())});
  }
  return block;
}

void ProgramVariables::lower() {
  if (offsets_.empty()) return;
  for (GlobalVariable* variable : make_first_range(offsets_)) variable->setInitializer(nullptr);
  convertUsersOfConstantsToInstructions(to_vector_of<Constant*>(make_first_range(offsets_)));
  Type* pointer = PointerType::get(module_.getContext(), static_cast<unsigned>(abi::AddressSpace::global));
  const FunctionCallee block = module_.getOrInsertFunction(abi::primitive::kProgramVariables, pointer);
  for (const auto& [variable, offset] : offsets_) {
    variable->removeDeadConstantUsers();
    DenseMap<Function*, Value*> places;
    for (Use& use : make_early_inc_range(variable->uses())) {
      Function* function = cast<Instruction>(use.getUser())->getFunction();
      Value*& place = places[function];
      if (!place) {
        IRBuilder<> builder(&*function->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
        place = builder.CreateAddrSpaceCast(builder.CreatePtrAdd(builder.CreateCall(block), builder.getInt64(offset)),
                                            variable->getType());
      }
      use = place;
    }
    variable->eraseFromParent();
  }
  offsets_.clear();
}

}  // namespace claro::compiler
