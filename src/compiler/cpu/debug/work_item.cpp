#include "compiler/cpu/debug/work_item.h"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/Module.h>

#include "abi/debugging.h"
#include "abi/primitives.h"
#include "support/text.h"

namespace claro::compiler {
namespace {

using namespace llvm;

constexpr std::array<std::string_view, 5> kMembers{"global_id", "local_id", "group_id", "global_size", "local_size"};
constexpr uint64_t kMemberBytes = sizeof(abi::WorkItem::global_id);
static_assert(sizeof(abi::WorkItem) == kMembers.size() * kMemberBytes);

}  // namespace

Value* emit_work_item(IRBuilder<>& builder) {
  using namespace abi::primitive;
  Module& module = *builder.GetInsertBlock()->getModule();
  Type* size_type = builder.getInt64Ty();
  Value* variable = builder.CreateAlloca(ArrayType::get(size_type, kMembers.size() * 3));
  for (unsigned d = 0; d < 3; ++d) {
    const auto ask = [&](std::string_view name) {
      return builder.CreateCall(module.getOrInsertFunction(name, size_type, builder.getInt32Ty()), builder.getInt32(d));
    };
    // From the global id, since a kernel that never asks about its group is not run in groups.
    Value *id = ask(kGlobalId), *items = ask(kGlobalSize), *step = ask(kEnqueuedLocalSize);
    Value* place = builder.CreateSub(id, ask(kGlobalOffset));
    Value *local = builder.CreateURem(place, step), *group = builder.CreateUDiv(place, step);
    Value* left = builder.CreateSub(items, builder.CreateSub(place, local));
    const std::array<Value*, kMembers.size()> values{id, local, group, items,
                                                     builder.CreateBinaryIntrinsic(Intrinsic::umin, step, left)};
    for (const auto [member, value] : enumerate(values))
      builder.CreateStore(value, builder.CreateConstGEP1_64(size_type, variable, 3 * member + d));
  }
  return variable;
}

DIType* describe_work_item(Module& module) {
  DIBuilder builder(module);
  DIType* sizes =
      builder.createArrayType(8 * kMemberBytes, 0, builder.createBasicType("ulong", 64, dwarf::DW_ATE_unsigned),
                              builder.getOrCreateArray(builder.getOrCreateSubrange(0, 3)));
  SmallVector<Metadata*> members;
  for (const auto [index, name] : enumerate(kMembers))
    members.push_back(builder.createMemberType(nullptr, name, nullptr, 0, 8 * kMemberBytes, 0, 8 * kMemberBytes * index,
                                               DINode::FlagZero, sizes));
  return builder.createStructType(nullptr, "", nullptr, 0, 8 * sizeof(abi::WorkItem), 0, DINode::FlagZero, nullptr,
                                  builder.getOrCreateArray(members));
}

std::vector<std::pair<std::string, std::string>> work_item_macros(std::string_view variable, unsigned width) {
  const auto lane = [&](unsigned index) { return width == 1 ? cat(variable) : cat(variable, '[', index, ']'); };
  std::vector<std::pair<std::string, std::string>> macros;
  macros.reserve(kMembers.size() + 1);
  for (const std::string_view member : kMembers)
    macros.emplace_back(cat("get_", member, "(d)"), cat('(', lane(0), '.', member, "[d])"));
  std::vector<std::string> tests;
  tests.reserve(width);
  for (unsigned index = 0; index < width; ++index) {
    const std::string id = lane(index) + ".global_id";
    tests.push_back(cat(id, "[0] == (x) && ", id, "[1] == (y) && ", id, "[2] == (z)"));
  }
  macros.emplace_back("is_work_item(x,y,z)", cat('(', claro::join(tests, " || "), ')'));
  return macros;
}

}  // namespace claro::compiler
