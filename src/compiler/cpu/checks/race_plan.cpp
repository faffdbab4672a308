#include "compiler/cpu/checks/race_plan.h"

#include "abi/check_layout.h"
#include "compiler/cpu/checks/watch_reader.h"

namespace claro::compiler {
namespace {

using namespace llvm;
using abi::Act, abi::GlobalLog;
using Step = abi::FormulaStep::Kind;

bool counts(const MarkedAccess& access) { return access.may_be_global && !access.reads_own_write; }

uint8_t logs_for(Acts acts) {
  const bool reads = acts.has(Act::read), writes = acts.has(Act::write), updates = acts.has_atomic_write();
  return (writes ? bit_of(GlobalLog::writer) : 0) | (reads && (writes || updates) ? bit_of(GlobalLog::reader) : 0) |
         (updates && (reads || writes) ? bit_of(GlobalLog::updater) : 0);
}

/// Spells an integer's low 32 bits in the ids, the sizes and the arguments.
class FormulaWriter {
 public:
  explicit FormulaWriter(const abi::KernelInfo& kernel) : kernel_(kernel) {}

  /// Returns its degree in the ids, or nothing if it is not linear in them.
  std::optional<unsigned> write(const Value* value) {
    constexpr unsigned kMostValues = 200;
    if (++visited_ > kMostValues || !value->getType()->isIntegerTy() || value->getType()->getIntegerBitWidth() < 32)
      return std::nullopt;
    if (const auto* constant = dyn_cast<ConstantInt>(value))
      return leaf(Step::constant, constant->getValue().getLoBits(32).getZExtValue(), 0);
    if (const auto* parameter = dyn_cast<Argument>(value)) return write_parameter(*parameter);
    if (isa<SExtInst, ZExtInst, TruncInst>(value)) return write(cast<User>(value)->getOperand(0));
    const auto* operation = dyn_cast<BinaryOperator>(value);
    return operation ? write_operation(*operation) : std::nullopt;
  }

  std::vector<abi::FormulaStep> steps;

 private:
  unsigned leaf(Step kind, uint32_t value, unsigned degree) {
    steps.push_back({kind, value});
    return degree;
  }

  std::optional<unsigned> write_parameter(const Argument& parameter) {
    using enum Role::Kind;
    if (!has_role(parameter)) return std::nullopt;
    const auto [kind, index] = Role::of(parameter);
    if (kind == argument && index < kernel_.argument_bytes) return leaf(Step::argument, index, 0);
    for (const auto& [role, step, degree] : {std::tuple{global_size, Step::global_size, 0},
                                             {global_offset, Step::global_offset, 0},
                                             {group_count, Step::group_count, 0},
                                             {local_size, Step::local_size, 0},
                                             {enqueued_size, Step::local_size, 0},
                                             {origin, Step::origin, 1},
                                             {group_id, Step::group_id, 1},
                                             {local_id, Step::local_id, 1}})
      if (kind == role) return leaf(step, index, degree);
    return std::nullopt;
  }

  std::optional<unsigned> write_operation(const BinaryOperator& operation) {
    const unsigned opcode = operation.getOpcode();
    const std::optional<unsigned> left = write(operation.getOperand(0));
    if (!left) return std::nullopt;
    if (const auto* shift = dyn_cast<ConstantInt>(operation.getOperand(1)); opcode == Instruction::Shl) {
      if (!shift || shift->uge(32)) return std::nullopt;
      steps.push_back({Step::constant, 1U << shift->getZExtValue()});
      return leaf(Step::multiply, 0, *left);
    }
    const std::optional<unsigned> right = write(operation.getOperand(1));
    if (!right) return std::nullopt;
    if (opcode == Instruction::Mul && *left + *right <= 1) return leaf(Step::multiply, 0, *left + *right);
    if (opcode != Instruction::Add && opcode != Instruction::Sub) return std::nullopt;
    return leaf(opcode == Instruction::Add ? Step::add : Step::subtract, 0, std::max(*left, *right));
  }

  const abi::KernelInfo& kernel_;
  unsigned visited_ = 0;
};

}  // namespace

void RacePlan::add(const MarkedAccess& access) {
  if (!counts(access)) return;
  const auto include = [&](Object& object) {
    object.acts.add(access.act);
    object.granule = std::min<uint64_t>(object.granule, access.granule());
  };
  include(all_);
  for (const Value* object : access.objects) include(objects_[object]);
  is_common_ |= !sole_argument_of(access, kernel_);
}

abi::RaceNeeds RacePlan::needs_of(const MarkedAccess& access) const {
  if (!counts(access)) return {};
  Acts acts;
  if (const auto any = objects_.find(nullptr); any != objects_.end()) acts = any->second.acts;
  for (const Value* object : access.objects) acts.add(object && !overlaps_ ? objects_.at(object).acts : all_.acts);
  return {is_common_ ? all_.granule : objects_.at(access.objects[0]).granule, logs_for(acts)};
}

void RacePlan::add_place(const MarkedAccess& access, const Value* offset) {
  constexpr size_t kMostPlaces = 64;
  if (is_common_ || needs_of(access).logs == 0) return;
  Object& object = objects_[access.objects[0]];
  const auto* bytes = dyn_cast<ConstantInt>(access.bytes());
  FormulaWriter formula(kernel_);
  object.has_other_places = object.has_other_places || object.places.size() == kMostPlaces || !bytes ||
                            bytes->uge(INT32_MAX) || !formula.write(offset);
  if (!object.has_other_places)
    object.places.push_back({std::move(formula.steps), static_cast<uint32_t>(bytes->getZExtValue())});
}

void RacePlan::write_to(abi::CheckTables& tables) const {
  if (is_common_) tables.other_memory = {all_.granule, logs_for(all_.acts)};
  tables.arguments.assign(kernel_.arguments.size(), tables.other_memory);
  if (is_common_) return;
  for (const auto& [argument, object] : objects_)
    tables.arguments[*watched_argument(*cast<Argument>(argument), kernel_)] = {
        object.granule, logs_for(object.acts), object.has_other_places ? decltype(object.places)() : object.places};
}

}  // namespace claro::compiler
