#include "compiler/vectorizer/transpose.h"

#include <llvm/Analysis/VectorUtils.h>

namespace claro::compiler {
namespace {

using namespace llvm;

constexpr unsigned kTile = 4;

unsigned length(const Value* vector) { return cast<FixedVectorType>(vector->getType())->getNumElements(); }

Value* slice(WideBuilder& builder, Value* vector, unsigned first, unsigned count) {
  return builder.CreateShuffleVector(vector, createSequentialMask(first, count, 0));
}

Value* concatenate(WideBuilder& builder, ArrayRef<Value*> vectors) {
  return vectors.size() == 1 ? vectors.front() : concatenateVectors(builder, vectors);
}

/// Transposes each 4x4 tile of four vectors. No element leaves its 128 bits, so every shuffle is one cheap instruction.
Wide transpose_tiles(WideBuilder& builder, const Wide& in) {
  const int size = static_cast<int>(length(in[0]));
  const auto shuffle = [&](Value* a, Value* b, const std::array<int, kTile>& pattern) {
    SmallVector<int, 64> mask;
    for (int tile = 0; tile < size; tile += kTile)
      for (const int pick : pattern) mask.push_back(tile + pick % 4 + pick / 4 * size);
    return builder.CreateShuffleVector(a, b, mask);
  };
  Value *low01 = shuffle(in[0], in[1], {0, 4, 1, 5}), *high01 = shuffle(in[0], in[1], {2, 6, 3, 7});
  Value *low23 = shuffle(in[2], in[3], {0, 4, 1, 5}), *high23 = shuffle(in[2], in[3], {2, 6, 3, 7});
  return {shuffle(low01, low23, {0, 1, 4, 5}), shuffle(low01, low23, {2, 3, 6, 7}),
          shuffle(high01, high23, {0, 1, 4, 5}), shuffle(high01, high23, {2, 3, 6, 7})};
}

bool fits_tiles(const WideBuilder& builder, const Value* vector, unsigned count) {
  return builder.width() >= kTile && vector->getType()->getScalarSizeInBits() == 32 && (count == 3 || count == kTile);
}

}  // namespace

Wide deinterleave(WideBuilder& builder, Value* block, unsigned step, unsigned count) {
  Wide components;
  for (unsigned i = 0; i < count; ++i)
    components.push_back(builder.CreateShuffleVector(block, createStrideMask(i, step, builder.width())));
  return components;
}

Value* interleave(WideBuilder& builder, const Wide& components) {
  if (components.size() == 1) return components.front();
  if (components.size() == kTile && fits_tiles(builder, components.front(), kTile))
    return concatenate(builder, components_to_rows(builder, components));
  return builder.CreateShuffleVector(concatenate(builder, components),
                                     createInterleaveMask(builder.width(), components.size()));
}

Wide rows_to_components(WideBuilder& builder, const Rows& rows) {
  const unsigned count = length(rows.front());
  if (!fits_tiles(builder, rows.front(), count)) return deinterleave(builder, concatenate(builder, rows), count, count);
  Wide tiles;
  for (unsigned row = 0; row < kTile; ++row) {
    Rows stacked;
    for (unsigned lane = row; lane < rows.size(); lane += kTile)
      stacked.push_back(builder.CreateShuffleVector(rows[lane], createSequentialMask(0, count, kTile - count)));
    tiles.push_back(concatenate(builder, stacked));
  }
  Wide components = transpose_tiles(builder, tiles);
  components.truncate(count);
  return components;
}

Rows components_to_rows(WideBuilder& builder, const Wide& components) {
  const unsigned count = components.size();
  Rows rows;
  if (fits_tiles(builder, components.front(), count)) {
    Wide padded = components;
    padded.resize(kTile, components.back());
    const Wide tiles = transpose_tiles(builder, padded);
    for (unsigned lane = 0; lane < builder.width(); ++lane)
      rows.push_back(slice(builder, tiles[lane % kTile], lane / kTile * kTile, count));
  } else {
    Value* block = interleave(builder, components);
    for (unsigned lane = 0; lane < builder.width(); ++lane) rows.push_back(slice(builder, block, lane * count, count));
  }
  return rows;
}

}  // namespace claro::compiler
