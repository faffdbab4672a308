#include "compiler/cpu/checks/provenance.h"

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/Module.h>

#include "compiler/common/ir.h"
#include "compiler/cpu/callees.h"
#include "compiler/lowering/marks.h"
#include "compiler/lowering/marks_unwritten.h"
#include "compiler/lowering/spir.h"

namespace claro::compiler {
namespace {

using namespace llvm;
using abi::AddressSpace, abi::Extent;
using ObjectKind = abi::MemoryObject::Kind;

constexpr std::array kMembers{&Reach::object, &Reach::start,          &Reach::offset,
                              &Reach::bytes,  &Reach::writable_bytes, &Reach::watch};
static_assert(kMembers.size() == kReachParameters);
static_assert(offsetof(abi::Watch, extent) == 0);

/// The start of a private variable, whose true address would keep it out of registers.
constexpr uint64_t kNowhere = uint64_t{1} << 63;

/// The one pointer that an address is computed from, as when a program aligns it. Null if that is not plain.
Value* origin_of(Value* integer, unsigned depth = 4) {
  if (auto* address = dyn_cast<PtrToIntOperator>(integer)) return address->getPointerOperand();
  auto* operation = dyn_cast<BinaryOperator>(integer);
  if (!operation || depth == 0) return nullptr;
  Value *left = origin_of(operation->getOperand(0), depth - 1), *right = origin_of(operation->getOperand(1), depth - 1);
  const auto* mask = dyn_cast<ConstantInt>(operation->getOperand(1));
  switch (operation->getOpcode()) {
    case Instruction::Add:
      if (!left) return right;
      [[fallthrough]];
    case Instruction::Sub:
      return right ? nullptr : left;
    case Instruction::And:
      return mask && mask->isNegative() ? left : nullptr;
    default:
      return nullptr;
  }
}

}  // namespace

const abi::ArgumentInfo* argument_of(const Argument& parameter, const abi::KernelInfo& kernel) {
  const bool is_argument = !is_callee(*parameter.getParent()) && parameter.getArgNo() < kernel.arguments.size();
  return is_argument ? &kernel.arguments[parameter.getArgNo()] : nullptr;
}

std::optional<uint32_t> watched_argument(const Argument& parameter, const abi::KernelInfo& kernel) {
  if (const abi::ArgumentInfo* argument = argument_of(parameter, kernel))
    return argument->is_pointer() ? std::optional(parameter.getArgNo()) : std::nullopt;
  if (!has_role(parameter) || Role::of(parameter).kind != Role::Kind::image_pixels) return std::nullopt;
  return std::ranges::find(kernel.arguments, Role::of(parameter).index, &abi::ArgumentInfo::offset) -
         kernel.arguments.begin();
}

Reach Provenance::of(Value* pointer) {
  if (const auto found = known_.find(pointer); found != known_.end()) return found->second;
  const IRBuilderBase::InsertPointGuard guard(builder_);
  const Reach reach = derive(pointer);
  return known_[pointer] = reach;
}

void Provenance::pass_to_callee(CallInst& call) {
  for (const Argument& parameter : call.getCalledFunction()->args()) {
    if (has_role(parameter) || !parameter.getType()->isPointerTy()) continue;
    const Reach reach = of(call.getArgOperand(parameter.getArgNo()));
    for (const auto [index, member] : enumerate(kMembers))
      call.setArgOperand(parameter.getArgNo() + 1 + index, reach.*member);
  }
}

bool Provenance::starts_small_object(Value* pointer) {
  const Reach reach = of(pointer);
  const auto* offset = dyn_cast<Constant>(reach.offset);
  if (!offset || !offset->isNullValue()) return false;
  if (const auto* bytes = dyn_cast<ConstantInt>(reach.bytes)) return bytes->getZExtValue() <= abi::kSmallBufferBytes;
  return isa<Argument>(reach.bytes);  // a large buffer's offset is not known
}

Value* Provenance::address_of(Value* pointer) {
  Value* address = builder_.CreatePtrToInt(pointer, builder_.getInt64Ty());
  addresses_.insert(address);
  return address;
}

void Provenance::move_behind(Value* value) {
  auto* instruction = dyn_cast<Instruction>(value);
  builder_.SetInsertPoint(instruction ? *instruction->getInsertionPointAfterDef()
                                      : function_.getEntryBlock().getFirstInsertionPt());
}

Reach Provenance::derive(Value* pointer) {
  const DataLayout& layout = function_.getDataLayout();
  if (auto* cast = dyn_cast<AddrSpaceCastOperator>(pointer)) return of(cast->getPointerOperand());
  if (auto* freeze = dyn_cast<FreezeInst>(pointer)) return of(freeze->getOperand(0));
  if (auto* phi = dyn_cast<PHINode>(pointer)) return of_phi(*phi);
  // Code is added only once the operands' code is there, so that it comes after that.
  if (auto* gep = dyn_cast<GEPOperator>(pointer)) {
    Reach reach = of(gep->getPointerOperand());
    move_behind(gep);
    Value* step = emitGEPOffset(&builder_, layout, gep, /*NoAssumptions=*/true);
    reach.offset = builder_.CreateAdd(reach.offset, step);
    return reach;
  }
  if (auto* select = dyn_cast<SelectInst>(pointer)) {
    Reach reach = of(select->getTrueValue());
    const Reach other = of(select->getFalseValue());
    move_behind(select);
    for (const auto member : kMembers)
      if (reach.*member != other.*member)
        reach.*member = builder_.CreateSelect(select->getCondition(), reach.*member, other.*member);
    return reach;
  }
  if (Value* origin = isa<IntToPtrInst>(pointer) ? origin_of(cast<User>(pointer)->getOperand(0)) : nullptr) {
    Reach reach = of(origin);
    move_behind(pointer);
    Value* address = address_of(pointer);
    reach.offset = builder_.CreateAdd(reach.offset, builder_.CreateSub(address, address_of(origin)));
    return reach;
  }

  move_behind(pointer);
  if (auto* variable = dyn_cast<AllocaInst>(pointer))
    return of_variable(ObjectKind::private_memory, name_of(*variable), builder_.getInt64(kNowhere),
                       *variable->getAllocationSize(layout));
  if (auto* variable = dyn_cast<GlobalVariable>(pointer))
    return of_variable(points_into(*variable, AddressSpace::local) ? ObjectKind::local : ObjectKind::constant,
                       variable->getName(), address_of(variable), layout.getTypeAllocSize(variable->getValueType()));
  if (CallInst* variable = as_mark(pointer, mark::kVariable))
    return of_variable(
        points_into(*variable, AddressSpace::constant) ? ObjectKind::constant : ObjectKind::program_scope,
        variable->getFnAttr(mark::kName).getValueAsString(), address_of(variable),
        cast<ConstantInt>(variable->getArgOperand(1))->getZExtValue());
  if (Value* zero = builder_.getInt64(0);
      isa<ConstantPointerNull, UndefValue>(pointer) || as_mark(pointer, mark::kUnwritten))
    return {builder_.getInt32(abi::kNullObject), zero, zero, zero, zero, idle_watch()};
  if (auto* parameter = dyn_cast<Argument>(pointer))
    if (const std::optional<Reach> reach = of_argument(*parameter)) return *reach;
  return look_up(pointer);
}

Reach Provenance::of_phi(PHINode& phi) {
  Reach reach{};
  for (const auto member : kMembers)
    reach.*member = PHINode::Create(builder_.getIntNTy(member == &Reach::object ? 32 : 64), phi.getNumIncomingValues(),
                                    "", phi.getIterator());
  known_[&phi] = reach;
  for (const auto [value, block] : zip_equal(phi.incoming_values(), phi.blocks())) {
    const Reach incoming = of(value);
    for (const auto member : kMembers) cast<PHINode>(reach.*member)->addIncoming(incoming.*member, block);
  }
  return reach;
}

Reach Provenance::of_variable(ObjectKind kind, StringRef symbol, Value* start, uint64_t bytes) {
  return {builder_.getInt32(tables_.add_variable(kind, symbol)),
          start,
          builder_.getInt64(0),
          builder_.getInt64(bytes),
          builder_.getInt64(kind == ObjectKind::constant ? 0 : bytes),
          kind == ObjectKind::program_scope ? builder_.header_word(offsetof(abi::CheckHeader, variables_watch))
                                            : idle_watch()};
}

std::optional<Reach> Provenance::of_argument(Argument& parameter) {
  if (!has_role(parameter)) {
    Reach reach{};
    for (const auto [index, member] : enumerate(kMembers))
      reach.*member = function_.getArg(parameter.getArgNo() + 1 + index);
    return reach;
  }
  const std::optional<uint32_t> number = watched_argument(parameter, builder_.kernel());
  if (!number) return std::nullopt;
  const uint32_t watch = abi::watch_offset(builder_.kernel(), *number);
  const auto word = [&](size_t member) { return builder_.argument_word(watch + member); };
  Reach reach{builder_.getInt32(*number),
              address_of(&parameter),
              builder_.getInt64(0),
              word(offsetof(Extent, bytes)),
              word(offsetof(Extent, writable_bytes)),
              address_of(builder_.parameter({Role::Kind::argument_address, watch}))};
  if (variant_.large_buffers && builder_.kernel().arguments[*number].kind != abi::ArgumentKind::local_pointer) {
    reach.offset = builder_.CreateSub(reach.start, word(offsetof(Extent, start)));
    reach.start = word(offsetof(Extent, start));
  }
  return reach;
}

Reach Provenance::look_up(Value* pointer) {
  Value* address = address_of(pointer);
  if (points_into(*pointer, AddressSpace::private_memory)) {
    Value *start = builder_.getInt64(abi::kAnyMemory.start), *bytes = builder_.getInt64(abi::kAnyMemory.bytes);
    return {
        builder_.getInt32(abi::kUnknownObject), start, builder_.CreateSub(address, start), bytes, bytes, idle_watch()};
  }
  Function* find = declare_opaque(*function_.getParent(), abi::hook::kFindWatch, builder_.getPtrTy(), address);
  find->setDoesNotAccessMemory();  // so that it is called once for a vector, or for a loop
  Value* extent = builder_.CreateCall(find, address);
  const auto word = [&](size_t member) {
    LoadInst* load =
        builder_.CreateLoad(builder_.getInt64Ty(), builder_.CreatePtrAdd(extent, builder_.getInt64(member)));
    mark_invariant(*load);
    return load;
  };
  Value* start = word(offsetof(Extent, start));
  return {builder_.CreateTrunc(word(offsetof(Extent, object)), builder_.getInt32Ty()),
          start,
          builder_.CreateSub(address, start),
          word(offsetof(Extent, bytes)),
          word(offsetof(Extent, writable_bytes)),
          address_of(extent)};
}

}  // namespace claro::compiler
