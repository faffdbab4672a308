#include "compiler/vectorizer/memory_access.h"

#include "abi/cpu_kernel.h"
#include "compiler/vectorizer/annotations.h"
#include "compiler/vectorizer/small_tables.h"
#include "compiler/vectorizer/transpose.h"
#include "support/arch/cache_line.h"

namespace claro::compiler {
namespace {

using namespace llvm;

/// What one lane moves: `count` words. Narrow components travel packed, because shuffling bytes is slow.
struct Words {
  Words(const Instruction& access, const Shape& address) {
    Type* whole = getLoadStoreType(&access);
    type = whole->getScalarType();
    size = static_cast<int64_t>(access.getDataLayout().getTypeStoreSize(type));
    count = components_of(whole).size();
    const bool overlapping = address.is_strided() && address.stride == size;
    const int64_t packed = bytes() % 4 == 0 ? 4 : 2;
    if (size >= packed || bytes() % packed != 0 || overlapping) return;
    count = bytes() / packed;
    size = packed;
    type = Type::getIntNTy(access.getContext(), 8 * packed);
  }

  [[nodiscard]] int64_t bytes() const { return size * count; }
  [[nodiscard]] Type* vector(unsigned length) const { return FixedVectorType::get(type, length); }

  Type* type;
  int64_t size;
  unsigned count;
};

/// Beyond this many words from lane to lane, picking them out of a block costs more than moving each lane's row.
constexpr int64_t kMaxShuffledStep = 4;
constexpr int64_t kRowBytes = 16;

bool has_block_form(const Words& words, int64_t stride, bool is_load) {
  if (stride == 0 || stride == words.bytes()) return true;
  if (std::abs(stride) == words.size) return is_load || words.count == 1;
  return is_load && stride % words.size == 0 && stride > words.bytes() && stride <= kMaxShuffledStep * words.size;
}

class WideAccess {
 public:
  WideAccess(Instruction& access, ValueForms& forms, WideBuilder& builder)
      : access_(access),
        builder_(builder),
        addresses_(getLoadStorePointerOperand(&access), forms, builder),
        words_(access, addresses_.shape),
        stride_(addresses_.shape.stride),
        alignment_(commonAlignment(getLoadStoreAlignment(&access), words_.size)),
        method_(choose_access_method(access, addresses_)),
        streamed_(access.getMetadata(annotation::kStreamed)) {}

  Wide load() {
    if (method_ == AccessMethod::table) return {look_up(access_, addresses_, builder_)};
    return by_method([&](Value* first) { return load_block(first); }, [&] { return gather(); });
  }

  void store(const Wide& value) {
    const Wide words = builder_.repack(value, words_.type);
    by_method([&](Value* first) { return store_block(words, first); }, [&] { return scatter(words); });
  }

 private:
  Wide by_method(function_ref<Wide(Value*)> block, function_ref<Wide()> scattered) {
    if (method_ == AccessMethod::block) return block(addresses_.first());
    if (method_ == AccessMethod::scattered) return scattered();
    const Addresses::StrideTest test = addresses_.test_stride();
    return builder_.branch(test.holds, [&] { return block(test.first); }, scattered);
  }

  unsigned width() const { return builder_.width(); }
  Value* plus(Value* pointer, int64_t bytes) { return builder_.CreatePtrAdd(pointer, builder_.getInt64(bytes)); }
  Value* read(Type* type, Value* pointer) { return builder_.CreateAlignedLoad(type, pointer, alignment_); }
  Wide write(Value* value, Value* pointer) {
    builder_.CreateAlignedStore(value, pointer, alignment_);
    return {};
  }
  Type* row_type() const { return words_.count == 1 ? words_.type : words_.vector(words_.count); }

  bool is_contiguous() const { return std::abs(stride_) == words_.size; }
  Value* lowest(Value* first) { return stride_ < 0 ? plus(first, stride_ * (width() - 1)) : first; }
  Value* in_memory_order(Value* vector) { return stride_ < 0 ? builder_.CreateVectorReverse(vector) : vector; }

  bool has_masked_moves() const {
    return builder_.target().mask_registers || (builder_.target().masked_moves && words_.size >= 4);
  }
  bool may_touch_idle_lanes() const {
    const uint64_t reach = std::abs(stride_) * width() + words_.bytes();
    return !builder_.is_masked() || (addresses_.scratch && reach <= abi::kScratchMargin);
  }
  bool prefers_rows() const {
    return stride_ > kMaxShuffledStep * words_.size || (words_.size == 4 && words_.count == 4);
  }

  Wide load_block(Value* first) {
    if (stride_ == 0) return builder_.broadcast(read(row_type(), first));
    if (may_touch_idle_lanes()) return load_whole_block(first);
    const auto whole = [&] { return load_whole_block(first); };
    if (!is_contiguous() || !has_masked_moves()) return builder_.if_all_active(whole, [&] { return load_each_lane(); });
    // Without mask registers a masked load that misses the cache is much slower than a plain one.
    if (builder_.target().mask_registers) return load_masked_block(first);
    return builder_.if_all_active(whole, [&] { return load_masked_block(first); });
  }

  Wide load_masked_block(Value* first) {
    Type* type = words_.vector(width());
    Wide words;
    for (unsigned i = 0; i < words_.count; ++i) {
      words.push_back(in_memory_order(builder_.CreateMaskedLoad(type, plus(lowest(first), i * words_.size), alignment_,
                                                                in_memory_order(builder_.mask()))));
    }
    return words;
  }

  Wide load_whole_block(Value* first) {
    if (is_contiguous()) {
      Wide words;
      for (unsigned i = 0; i < words_.count; ++i)
        words.push_back(in_memory_order(read(words_.vector(width()), plus(lowest(first), i * words_.size))));
      return words;
    }
    if (prefers_rows()) return load_rows([&](unsigned lane) { return plus(first, lane * stride_); });
    // The gaps between lanes are inside the object; the gap after the last lane may not be.
    const unsigned step = stride_ / words_.size;
    return deinterleave(builder_, read(words_.vector(step * (width() - 1) + words_.count), first), step, words_.count);
  }

  Wide load_rows(function_ref<Value*(unsigned lane)> address) {
    const unsigned per_row = kRowBytes / words_.size;
    Wide words;
    for (unsigned done = 0; done < words_.count; done += per_row) {
      Type* type = words_.vector(std::min(per_row, words_.count - done));
      Rows rows;
      for (unsigned lane = 0; lane < width(); ++lane)
        rows.push_back(read(type, plus(address(lane), done * words_.size)));
      words.append(rows_to_components(builder_, rows));
    }
    return words;
  }

  Wide load_each_lane() {
    return builder_.loop_over_lanes(addresses_.locators(), row_type(),
                                    [&](ArrayRef<Value*> lane) { return read(row_type(), addresses_.at(lane[0])); });
  }

  bool has_fixed_offsets() const { return addresses_.has_certain_stride() && may_touch_idle_lanes(); }

  /// Gives each lane's address, which is readable even if the lane is idle.
  std::function<Value*(unsigned lane)> lane_addresses() {
    if (has_fixed_offsets())
      return [this, first = addresses_.first()](unsigned lane) { return plus(first, lane * stride_); };
    return addresses_.readable_lanes();
  }

  bool suits_gather_instructions() const {
    return words_.count == 1 && words_.size >= 4 && builder_.target().fast_gather && width() >= 8 &&
           (builder_.target().mask_registers || !has_fixed_offsets());
  }

  Wide gather() {
    if (suits_gather_instructions()) {
      return {builder_.CreateMaskedGather(words_.vector(width()), addresses_.at(addresses_.locators()), alignment_,
                                          builder_.mask())};
    }
    const auto address = lane_addresses();
    if (words_.count > 1 && words_.size >= 4) return load_rows(address);
    unsigned lane = 0;
    return builder_.unroll_over_lanes({}, row_type(),
                                      [&](ArrayRef<Value*>) { return read(row_type(), address(lane++)); });
  }

  Wide store_block(const Wide& words, Value* first) {
    if (stride_ == 0) {
      Value* lane = builder_.last_active_lane();
      SmallVector<Value*, 4> row;
      for (Value* word : words) row.push_back(builder_.CreateExtractElement(word, lane));
      return write(builder_.put_together(row_type(), row), first);
    }
    const auto whole = [&] { return store_whole_block(words, first); };
    if (!builder_.is_masked()) return whole();
    if (may_touch_idle_lanes() && !(is_contiguous() && builder_.target().mask_registers)) {
      Wide blended = load_whole_block(first);
      for (auto [old, word] : zip_equal(blended, words)) old = builder_.CreateSelect(builder_.mask(), word, old);
      return store_whole_block(blended, first);
    }
    if (!is_contiguous() || !has_masked_moves())
      return builder_.if_all_active(whole, [&] { return store_each_lane(words); });
    const auto masked = [&] {
      builder_.CreateMaskedStore(in_memory_order(words[0]), lowest(first), alignment_,
                                 in_memory_order(builder_.mask()));
      return Wide();
    };
    return builder_.target().mask_registers ? masked() : builder_.if_all_active(whole, masked);
  }

  Wide store_whole_block(const Wide& words, Value* first) {
    if (!is_contiguous() && prefers_rows() && !streamed_)
      return store_rows(words, [&](unsigned lane) { return plus(first, lane * stride_); });
    Value* block = is_contiguous() ? in_memory_order(words[0]) : interleave(builder_, words);
    builder_.CreateAlignedStore(block, lowest(first), alignment_)->setMetadata(annotation::kStreamed, streamed_);
    return {};
  }

  Wide store_rows(const Wide& words, function_ref<Value*(unsigned lane)> address) {
    const unsigned per_row = kRowBytes / words_.size;
    SmallVector<Rows, 4> parts;
    for (unsigned done = 0; done < words_.count; done += per_row) {
      const Wide part(ArrayRef(words).drop_front(done).take_front(per_row));
      parts.push_back(components_to_rows(builder_, part));
    }
    for (unsigned lane = 0; lane < width(); ++lane)
      for (const auto& [index, rows] : enumerate(parts)) write(rows[lane], plus(address(lane), index * kRowBytes));
    return {};
  }

  Wide store_each_lane(const Wide& words) {
    Wide inputs = words;
    inputs.push_back(addresses_.locators());
    return builder_.loop_over_lanes(inputs, builder_.getVoidTy(), [&](ArrayRef<Value*> lane) {
      write(builder_.put_together(row_type(), lane), addresses_.at(lane.back()));
      return nullptr;
    });
  }

  Wide scatter(const Wide& words) {
    if (suits_gather_instructions() && builder_.target().mask_registers) {
      builder_.CreateMaskedScatter(words[0], addresses_.at(addresses_.locators()), alignment_, builder_.mask());
      return {};
    }
    if (builder_.is_masked()) return store_each_lane(words);
    const auto address = lane_addresses();
    if (words_.count > 1 && words_.size >= 4) return store_rows(words, address);
    unsigned lane = 0;
    return builder_.unroll_over_lanes(words, builder_.getVoidTy(), [&](ArrayRef<Value*> row) {
      write(builder_.put_together(row_type(), row), address(lane++));
      return nullptr;
    });
  }

  const Instruction& access_;
  WideBuilder& builder_;
  Addresses addresses_;
  Words words_;
  int64_t stride_;
  Align alignment_;
  AccessMethod method_;
  MDNode* streamed_;
};

}  // namespace

AccessMethod choose_access_method(const Instruction& access, const AddressPattern& pattern) {
  const Type* element = getLoadStoreType(&access)->getScalarType();
  const bool plain_type = element->isPointerTy() || is_contained({8U, 16U, 32U, 64U}, element->getScalarSizeInBits());
  const bool ordered = access.isAtomic() || access.isVolatile();
  if (!plain_type || (ordered && !pattern.scratch)) return AccessMethod::lane_by_lane;
  if (!pattern.shape.is_strided() ||
      !has_block_form(Words(access, pattern.shape), pattern.shape.stride, isa<LoadInst>(access)))
    return reads_small_table(access, pattern) ? AccessMethod::table : AccessMethod::scattered;
  return pattern.has_certain_stride() ? AccessMethod::block : AccessMethod::tested_block;
}

unsigned moved_words(const Instruction& access, const Shape& address) { return Words(access, address).count; }

void widen_prefetch(IntrinsicInst& prefetch, ValueForms& forms, WideBuilder& builder) {
  constexpr int64_t kLineBytes = arch::kCacheLineBytes, kMostLines = 8;
  const Shape shape = forms.shape(prefetch.getOperand(0));
  if (!shape.has_base() || shape.stride < 0 || shape.stride > kLineBytes) return;
  const int64_t bytes = std::clamp<int64_t>(shape.stride * builder.width(), 1, kMostLines * kLineBytes);
  for (int64_t offset = 0; offset < bytes; offset += kLineBytes) {
    Value* line = builder.CreatePtrAdd(forms.base(prefetch.getOperand(0)), builder.getInt64(offset));
    builder.Insert(prefetch.clone())->setOperand(0, line);
  }
}

Wide widen_load(LoadInst& load, ValueForms& forms, WideBuilder& builder) {
  return builder.repack(WideAccess(load, forms, builder).load(), load.getType()->getScalarType());
}

void widen_store(StoreInst& store, ValueForms& forms, WideBuilder& builder) {
  WideAccess(store, forms, builder).store(forms.wide(store.getValueOperand()));
}

}  // namespace claro::compiler
