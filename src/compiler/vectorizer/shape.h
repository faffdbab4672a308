#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <cstdint>
#include <string>

namespace llvm {
class Instruction;
class Value;
}  // namespace llvm

namespace claro::compiler {

/// How a value differs between the lanes of a vector.
///
/// A strided value has a scalar `base`, and every active lane i holds base + i * stride modulo 2^exact_bits. So
/// `(long)(n + id)` with 32-bit operands has stride 1 and 32 exact bits, and `min(id, n)` has stride 1 and none: a mere
/// guess that an access may test at run time. Where lane 0 is active, it holds the base itself.
struct Shape {
  enum class Kind : uint8_t { unknown, strided, varying };
  static constexpr unsigned kAllBits = 64;

  Kind kind = Kind::unknown;
  int64_t stride = 0;
  unsigned exact_bits = 0;
  unsigned zero_bits = 0;  ///< low bits of the base that are known to be zero

  static Shape uniform(unsigned zero_bits = 0) { return {Kind::strided, 0, kAllBits, zero_bits}; }
  static Shape likely(int64_t stride) { return {Kind::strided, stride, 0, 0}; }
  static Shape varying() { return {Kind::varying}; }

  [[nodiscard]] bool is_unknown() const { return kind == Kind::unknown; }
  [[nodiscard]] bool is_strided() const { return kind == Kind::strided; }
  [[nodiscard]] bool has_base() const { return exact_bits > 0; }
  [[nodiscard]] bool is_exact() const { return exact_bits == kAllBits; }
  [[nodiscard]] bool is_uniform() const { return is_exact() && stride == 0; }
  [[nodiscard]] std::string text() const;

  bool operator==(const Shape&) const = default;
};

/// The shape of a value that is `a` in all lanes or `b` in all lanes.
Shape either(const Shape& a, const Shape& b);

/// The shape of a value that is `a` in some lanes and `b` in others.
Shape mixture(const Shape& a, const Shape& b);

/// Whether the lanes differ only in low bits that are zero in the base, so that no lane's offset carries.
bool is_confined(const Shape& shape, unsigned width, unsigned type_bits);

/// The shape of the result of `instruction`, which is no phi and has no side effect, over `width` lanes.
Shape derive_shape(const llvm::Instruction& instruction, unsigned width,
                   llvm::function_ref<Shape(const llvm::Value*)> shape_of);

}  // namespace claro::compiler
