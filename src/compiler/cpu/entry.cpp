#include "compiler/cpu/entry.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Module.h>

#include <map>

#include "abi/check_layout.h"
#include "abi/image.h"
#include "abi/primitives.h"
#include "compiler/cpu/counted_loop.h"
#include "compiler/cpu/roles.h"
#include "compiler/vectorizer/shape_analysis.h"
#include "compiler/vectorizer/wide_builder.h"

namespace claro::compiler {
namespace {

using namespace llvm;
using Kind = Role::Kind;
using Triple3 = std::array<Value*, 3>;

Function* declare_entry(Function& item) {
  LLVMContext& context = item.getContext();
  Type* pointer = PointerType::get(context, 0);
  Type* local_pointer = PointerType::get(context, static_cast<unsigned>(abi::AddressSpace::local));
  auto* type = FunctionType::get(Type::getVoidTy(context), {pointer, pointer, local_pointer, pointer}, false);
  Function* entry = Function::Create(type, Function::ExternalLinkage, kEntryName, item.getParent());
  entry->setVisibility(Function::HiddenVisibility);
  entry->addFnAttrs(AttrBuilder(context, item.getAttributes().getFnAttrs()));
  for (auto [parameter, name] : zip_equal(entry->args(), std::array{"launch", "task", "local_memory", "arena"})) {
    parameter.setName(name);
    parameter.addAttr(Attribute::NoAlias);
  }
  BasicBlock::Create(context, "entry", entry);
  return entry;
}

/// Counting its work-items would be much of the work.
bool is_short_and_straight(const Function& scalar) {
  constexpr unsigned kShort = 24;
  return scalar.getInstructionCount() <= kShort &&
         none_of(scalar, [](const BasicBlock& block) { return succ_size(&block) > 1; });
}

void ask_for_unrolling(BranchInst& latch) {
  IRBuilder<> builder(&latch);
  LLVMContext& context = latch.getContext();
  MDNode* count = MDNode::get(
      context, {MDString::get(context, "llvm.loop.unroll.count"), ConstantAsMetadata::get(builder.getInt32(4))});
  latch.setMetadata(LLVMContext::MD_loop, makePostTransformationMetadata(context, nullptr, {}, count));
}

class EntryBuilder {
 public:
  EntryBuilder(const Regions& regions, ArrayRef<RegionCode> code, const abi::KernelInfo& info,
               const abi::CpuVariant& variant)
      : regions_(regions),
        code_(code),
        info_(info),
        item_(*regions.list.front().function),
        entry_(*declare_entry(item_)),
        builder_(entry_, width_of(item_)),
        lanes_(builder_.width() > 1 ? variant.lanes : abi::Lanes::rows),
        is_one_row_(variant.is_short_row),
        announces_regions_(variant.checks != abi::Checks::none && info.cooperates) {}

  Function* run() {
    builder_.SetInsertPoint(&entry_.getEntryBlock());
    read_launch();
    read_arguments();
    Value *first_id = value({Kind::group_id}), *first_origin = value({Kind::origin});
    Value* count = field(builder_.getInt32Ty(), task(), offsetof(abi::CpuTask, count));
    emit_counted_loop(builder_, "group", wide(count), 1, [&](Value* group) {
      value({Kind::group_id}) = builder_.CreateAdd(first_id, group);
      value({Kind::origin}) = builder_.CreateAdd(first_origin, builder_.CreateMul(group, wide(size(0))));
      run_group();
    });
    builder_.CreateRetVoid();
    return &entry_;
  }

 private:
  Value* launch() const { return entry_.getArg(0); }
  Value* task() const { return entry_.getArg(1); }
  Value* arena() const { return entry_.getArg(3); }
  Value*& value(Role role) { return values_[{role.kind, role.index}]; }
  Value* size(unsigned dimension) { return value({Kind::local_size, dimension}); }
  Value* wide(Value* word) { return builder_.CreateZExt(word, builder_.getInt64Ty()); }
  Value* plus(Value* pointer, uint64_t bytes) { return builder_.CreatePtrAdd(pointer, builder_.getInt64(bytes)); }
  Value* field(Type* type, Value* record, size_t offset) {
    return builder_.CreateAlignedLoad(type, plus(record, offset), commonAlignment(Align(8), offset));
  }

  void read_launch() {
    using abi::CpuLaunch, abi::CpuTask;
    Type *word = builder_.getInt32Ty(), *long_word = builder_.getInt64Ty();
    for (unsigned d = 0; d < 3; ++d) {
      const auto read = [&](Kind kind, Type* type, Value* record, size_t array) {
        value({kind, d}) = field(type, record, array + d * builder_.layout().getTypeAllocSize(type));
      };
      read(Kind::global_size, long_word, launch(), offsetof(CpuLaunch, global_size));
      read(Kind::global_offset, long_word, launch(), offsetof(CpuLaunch, global_offset));
      read(Kind::group_count, long_word, launch(), offsetof(CpuLaunch, group_count));
      read(Kind::enqueued_size, word, launch(), offsetof(CpuLaunch, local_size));
      read(Kind::group_id, long_word, task(), offsetof(CpuTask, group_id));
      read(Kind::origin, long_word, task(), offsetof(CpuTask, origin));
      read(Kind::local_size, word, task(), offsetof(CpuTask, size));
      if (is_one_row_ && d > 0) value({Kind::local_size, d}) = builder_.getInt32(1);
      if (info_.observes_groups && info_.uniform_groups_only && info_.required_group_size[d] > 0)
        value({Kind::local_size, d}) = builder_.getInt32(info_.required_group_size[d]);
    }
    value({Kind::dimensions}) = field(word, launch(), offsetof(CpuLaunch, dimensions));
    Type* global_pointer = builder_.getPtrTy(static_cast<unsigned>(abi::AddressSpace::global));
    value({Kind::printf_buffer}) = field(global_pointer, launch(), offsetof(CpuLaunch, printf_buffer));
    value({Kind::program_variables}) = field(global_pointer, launch(), offsetof(CpuLaunch, program_variables));
    value({Kind::outbox}) = field(global_pointer, launch(), offsetof(CpuLaunch, outbox));
    value({Kind::local_bytes}) = field(long_word, launch(), offsetof(CpuLaunch, local_bytes));
    value({Kind::stack_limit}) = field(long_word, task(), offsetof(CpuTask, stack_limit));
    value({Kind::sums}) = field(entry_.getArg(2)->getType(), task(), offsetof(CpuTask, sums));
    value({Kind::sum_bytes}) = field(word, launch(), offsetof(CpuLaunch, sum_bytes));
    // The caller keeps the task in its frame.
    value({Kind::stack_start}) = builder_.CreatePtrToInt(task(), long_word);
    next_vector_ = builder_.variable(word);
    value({Kind::local_memory}) = entry_.getArg(2);
    value({Kind::lane}) = builder_.getInt32(0);
    Type* carried = ArrayType::get(long_word, regions_.carried_bytes / 8);
    value({Kind::carried_in}) = builder_.variable(carried);
    value({Kind::carried_out}) = builder_.variable(carried);
    next_private_ = builder_.variable(arena()->getType());
  }

  void read_arguments() {
    Value* block = field(builder_.getPtrTy(), launch(), offsetof(abi::CpuLaunch, arguments));
    for (const Argument& parameter : item_.args()) {
      const Role role = Role::of(parameter);
      if (role.kind == Kind::argument) value(role) = field(parameter.getType(), block, role.index);
      if (role.kind == Kind::image_pixels)
        value(role) = field(parameter.getType(), field(parameter.getType(), block, role.index),
                            offsetof(abi::ImageDescriptor, pixels));
      if (role.kind == Kind::argument_address) value(role) = plus(block, role.index);
      if (role.kind == Kind::local_argument)
        value(role) =
            builder_.CreatePtrAdd(value({Kind::local_memory}), field(builder_.getInt64Ty(), block, role.index));
    }
  }

  void run_group() {
    BasicBlock* done = builder_.new_block("group.done");
    SmallVector<BasicBlock*> starts;
    for (size_t i = 0; i < code_.size(); ++i) starts.push_back(builder_.new_block("region" + Twine(i)));
    Value* carried_out = value({Kind::carried_out});
    BasicBlock* chooser = regions_.held ? choose_among_barriers(*regions_.held, starts, done) : nullptr;
    builder_.CreateBr(starts.front());
    for (const auto [index, region, code, start] : enumerate(regions_.list, code_, starts)) {
      builder_.SetInsertPoint(start);
      if (announces_regions_) announce(index);
      builder_.CreateMemCpy(value({Kind::carried_in}), Align(8), carried_out, Align(8), regions_.carried_bytes);
      if (!chooser) builder_.CreateStore(builder_.getInt32(0), carried_out);
      builder_.CreateStore(arena(), next_private_);
      builder_.CreateStore(builder_.getInt32(0), next_vector_);
      if (lanes_ == abi::Lanes::rows)
        run_rows(code);
      else
        run_flat(code);
      if (chooser) {
        builder_.CreateBr(chooser);
        continue;
      }
      ArrayRef<unsigned> successors = region.successors;
      BasicBlock* otherwise = region.may_return || successors.empty() ? done : starts[successors.consume_back()];
      SwitchInst* choice = builder_.CreateSwitch(builder_.CreateLoad(builder_.getInt32Ty(), carried_out), otherwise);
      for (const unsigned next : successors) choice->addCase(builder_.getInt32(next), starts[next]);
    }
    builder_.SetInsertPoint(done);
  }

  /// Returns a block that goes on to the next region of a round. A round has the regions that work-items wait for at
  /// its start, and the held ones only if there is no other.
  BasicBlock* choose_among_barriers(const APInt& held, ArrayRef<BasicBlock*> starts, BasicBlock* done) {
    IntegerType* bits = builder_.getIntNTy(held.getBitWidth());
    Value *arrivals = value({Kind::carried_out}), *none = ConstantInt::get(bits, 0);
    AllocaInst* left = builder_.variable(bits);
    builder_.CreateAlignedStore(none, arrivals, Align(8));
    builder_.CreateStore(none, left);

    const IRBuilderBase::InsertPointGuard guard(builder_);
    BasicBlock* chooser = builder_.new_block("choose");
    builder_.SetInsertPoint(chooser);
    const auto first_of = [&](Value* a, Value* b) { return builder_.CreateSelect(builder_.CreateIsNull(a), b, a); };
    Value* waiting = builder_.CreateAlignedLoad(bits, arrivals, Align(8));
    Value* round = first_of(read(left), first_of(builder_.CreateAnd(waiting, ~held), waiting));
    Value* lowest = builder_.CreateAnd(round, builder_.CreateNeg(round));
    builder_.CreateStore(builder_.CreateXor(round, lowest), left);
    builder_.CreateAlignedStore(builder_.CreateXor(waiting, lowest), arrivals, Align(8));
    Value* next = builder_.CreateBinaryIntrinsic(Intrinsic::cttz, round, builder_.getFalse());
    SwitchInst* choice = builder_.CreateSwitch(builder_.CreateTrunc(next, builder_.getInt32Ty()), done);
    for (size_t index = 1; index < starts.size(); ++index) choice->addCase(builder_.getInt32(index), starts[index]);
    return chooser;
  }

  void announce(unsigned region) {
    Value* memory = value({Kind::local_memory});
    const FunctionCallee hook = entry_.getParent()->getOrInsertFunction(
        abi::hook::kEnterRegion, builder_.getVoidTy(), memory->getType(), builder_.getInt32Ty(), builder_.getInt64Ty());
    builder_.CreateCall(hook, {memory, builder_.getInt32(region), value({Kind::origin})})->setDoesNotThrow();
  }

  void run_rows(const RegionCode& code) {
    Value* zero = builder_.getInt32(0);
    if (is_one_row_) return run_row(code, zero, zero, builder_.getInt32(1));
    if (size(2) == builder_.getInt32(1) && code.rows == 1) {
      emit_counted_loop(builder_, "row", size(1), 1, [&](Value* y) { run_row(code, y, zero, builder_.getInt32(1)); });
      return;
    }
    // One loop serves y and z: most groups are flat, and every loop level costs compile time.
    AllocaInst *next_y = builder_.variable(builder_.getInt32Ty()), *next_z = builder_.variable(builder_.getInt32Ty());
    builder_.CreateStore(builder_.getInt32(0), next_y);
    builder_.CreateStore(builder_.getInt32(0), next_z);
    Value *one = builder_.getInt32(1), *joined = builder_.getInt32(code.rows), *turns = size(1);
    if (code.rows > 1)
      turns = builder_.CreateAdd(builder_.CreateUDiv(turns, joined), builder_.CreateURem(turns, joined));
    emit_counted_loop(builder_, "row", builder_.CreateMul(turns, size(2)), 1, [&](Value*) {
      Value *y = read(next_y), *z = read(next_z), *rows = one;
      if (code.rows > 1)
        rows = builder_.CreateSelect(builder_.CreateICmpULE(builder_.CreateAdd(y, joined), size(1)), joined, one);
      run_row(code, y, z, rows);
      builder_.CreateStore(builder_.CreateAdd(z, count_up(next_y, y, rows, size(1))), next_z);
    });
  }

  /// `rows` is 1 or as many as the code joins.
  void run_row(const RegionCode& code, Value* y, Value* z, Value* rows) {
    if (!code.steady) return run_vectors(code, size(0), [&](Value* x) { return Triple3{x, y, z}; });
    if (!code.clip) return run_steady_vectors(code, {builder_.getInt32(0), y, z}, size(0), rows);
    Value* busy = builder_.CreateCall(code.clip, arguments_for({builder_.getInt32(0), y, z}));
    Value *begin = builder_.CreateExtractValue(busy, 0), *end = builder_.CreateExtractValue(busy, 1);
    emit_if(builder_.CreateICmpULT(begin, end), [&] {
      Value* first = builder_.CreateAnd(begin, builder_.getInt32(-builder_.width()));
      run_steady_vectors(code, {first, y, z}, builder_.CreateSub(end, first), rows);
    });
  }

  /// Runs the vectors that hold `count` work-items, from the local ids `first` on.
  void run_steady_vectors(const RegionCode& code, const Triple3& first, Value* count, Value* rows) {
    Value *y = first[1], *z = first[2];
    emit_counted_loop(builder_, "vector", count, builder_.width(), [&](Value* done) {
      Value* x = builder_.CreateNUWAdd(first[0], done);
      Value* is_steady = builder_.CreateICmpEQ(rows, builder_.getInt32(code.rows));
      if (code.masked)
        is_steady = builder_.CreateAnd(
            builder_.CreateICmpUGE(builder_.CreateSub(size(0), x), builder_.getInt32(builder_.width())), is_steady);
      for (Function* test : code.tests)
        is_steady = builder_.CreateAnd(builder_.CreateCall(test, arguments_for({x, y, z})), is_steady);
      const auto run_general = [&](Value* row) {
        call(code.masked ? *code.masked : *code.whole, {x, builder_.CreateAdd(y, row), z},
             code.masked ? lanes_below(size(0), x) : nullptr);
      };
      builder_.branch(
          is_steady, [&] { return call(*code.steady, {x, y, z}, nullptr), Wide(); },
          [&] {
            code.rows == 1 ? run_general(builder_.getInt32(0))
                           : void(emit_counted_loop(builder_, "single", rows, 1, run_general));
            return Wide();
          });
    });
  }

  void run_flat(const RegionCode& code) {
    const Triple3 first = unflatten(builder_.series(builder_.getInt32(0), 1));
    const Triple3 step = unflatten(builder_.splat(builder_.getInt32(builder_.width())));
    std::array<AllocaInst*, 3> next{};
    for (unsigned d = 0; d < 3; ++d) builder_.CreateStore(first[d], next[d] = builder_.variable(first[d]->getType()));
    run_vectors(code, builder_.CreateMul(size(0), builder_.CreateMul(size(1), size(2))), [&](Value*) {
      const Triple3 ids{read(next[0]), read(next[1]), read(next[2])};
      Value* carry = count_up(next[0], ids[0], step[0], builder_.splat(size(0)));
      carry = count_up(next[1], ids[1], builder_.CreateAdd(step[1], carry), builder_.splat(size(1)));
      builder_.CreateStore(builder_.CreateAdd(ids[2], builder_.CreateAdd(step[2], carry)), next[2]);
      return ids;
    });
  }

  Value* read(AllocaInst* variable) { return builder_.CreateLoad(variable->getAllocatedType(), variable); }

  /// Stores (digit + step) mod limit and returns the carry.
  Value* count_up(AllocaInst* variable, Value* digit, Value* step, Value* limit) {
    Value* sum = builder_.CreateAdd(digit, step);
    Value* wraps = builder_.CreateICmpSGE(sum, limit);
    builder_.CreateStore(builder_.CreateSelect(wraps, builder_.CreateSub(sum, limit), sum), variable);
    return builder_.CreateZExt(wraps, digit->getType());
  }

  /// Local ids for flattened ids up to kMaxVectorWidth, for which a 16-bit reciprocal is exact.
  Triple3 unflatten(Value* flat) {
    Triple3 ids{};
    for (unsigned d = 0; d < 2; ++d) {
      Value* reciprocal =
          builder_.CreateAdd(builder_.CreateUDiv(builder_.getInt32(0xffff), size(d)), builder_.getInt32(1));
      Value* quotient = builder_.CreateLShr(builder_.CreateMul(flat, builder_.splat(reciprocal)), 16);
      ids[d] = builder_.CreateSub(flat, builder_.CreateMul(quotient, builder_.splat(size(d))));
      flat = quotient;
    }
    ids[2] = flat;
    return ids;
  }

  void run_vectors(const RegionCode& code, Value* count, function_ref<Triple3(Value*)> ids_from) {
    const unsigned width = builder_.width();
    const auto run_masked = [&](Value* first) { call(*code.masked, ids_from(first), lanes_below(count, first)); };
    const auto run_whole = [&](Value* first) { call(*code.whole, ids_from(first), nullptr); };
    if (!code.whole) {
      emit_counted_loop(builder_, "vector", count, width, run_masked);
      return;
    }
    if (!code.masked) {
      BranchInst* latch = emit_counted_loop(builder_, "vector", count, width, run_whole);
      if (width == 1 && is_short_and_straight(*code.whole)) ask_for_unrolling(*latch);
      return;
    }
    Value* whole = builder_.CreateAnd(count, builder_.getInt32(~(width - 1)));
    emit_if(builder_.CreateIsNotNull(whole), [&] { emit_counted_loop(builder_, "vector", whole, width, run_whole); });
    emit_if(builder_.CreateICmpNE(whole, count), [&] { run_masked(whole); });
  }

  void emit_if(Value* condition, function_ref<void()> body) {
    BasicBlock *after = builder_.new_block("if.done"), *then = builder_.new_block("if");
    builder_.CreateCondBr(condition, then, after);
    builder_.SetInsertPoint(then);
    body();
    builder_.CreateBr(after);
    builder_.SetInsertPoint(after);
  }

  Value* lanes_below(Value* count, Value* first) {
    Value* lanes = builder_.series(builder_.getInt32(0), 1);
    return builder_.CreateICmpSLT(lanes, builder_.splat(builder_.CreateSub(count, first)));
  }

  SmallVector<Value*, 48> arguments_for(const Triple3& local_ids) {
    for (unsigned d = 0; d < 3; ++d) value({Kind::local_id, d}) = local_ids[d];
    value({Kind::private_memory}) = read(next_private_);
    value({Kind::sub_group_id}) = read(next_vector_);
    SmallVector<Value*, 48> arguments;
    for (const Argument& parameter : item_.args()) arguments.push_back(value(Role::of(parameter)));
    return arguments;
  }

  void call(Function& code, const Triple3& local_ids, Value* mask) {
    SmallVector<Value*, 48> arguments = arguments_for(local_ids);
    Value* private_memory = value({Kind::private_memory});
    builder_.CreateStore(builder_.CreateAdd(value({Kind::sub_group_id}), builder_.getInt32(1)), next_vector_);
    if (mask) arguments.push_back(mask);
    builder_.CreateCall(&code, arguments);
    // Without barriers a vector is finished before the next begins, so they share one part.
    if (code_.size() > 1) builder_.CreateStore(plus(private_memory, arena_stride(regions_)), next_private_);
  }

  const Regions& regions_;
  ArrayRef<RegionCode> code_;
  const abi::KernelInfo& info_;
  Function &item_, &entry_;
  WideBuilder builder_;
  abi::Lanes lanes_;
  bool is_one_row_, announces_regions_;
  std::map<std::pair<Kind, unsigned>, Value*> values_;
  AllocaInst *next_private_ = nullptr, *next_vector_ = nullptr;
};

}  // namespace

uint64_t arena_stride(const Regions& regions) {
  // No alignment that divides a variable's size is lost by rounding up to the next power of two.
  return alignTo(regions.private_bytes,
                 std::clamp<uint64_t>(PowerOf2Ceil(regions.private_bytes), 1, abi::kMaxAlignment));
}

Function* make_entry(const Regions& regions, ArrayRef<RegionCode> code, const abi::KernelInfo& info,
                     const abi::CpuVariant& variant) {
  return EntryBuilder(regions, code, info, variant).run();
}

}  // namespace claro::compiler
