#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace claro::differential {

enum class Scalar { i8, u8, i16, u16, i32, u32, i64, u64, f32, f64, f16 };
enum class Space { none, in_private, in_local, in_global, in_constant };

struct Struct;

/// A number, a vector or a struct; with a `space`, a pointer to one.
struct Type {
  Scalar scalar = Scalar::i32;
  int lanes = 1;
  const Struct* layout = nullptr;
  Space space = Space::none;
  bool read_only = false;
  /// The value depends on rounding, so the reference does not predict it and nothing predicted may depend on it.
  bool rounded = false;

  bool operator==(const Type&) const = default;

  [[nodiscard]] bool is_pointer() const { return space != Space::none; }
  [[nodiscard]] bool is_number() const { return !is_pointer() && !layout; }
  [[nodiscard]] bool is_float() const { return is_number() && scalar >= Scalar::f32; }
  [[nodiscard]] bool is_integer() const { return is_number() && !is_float(); }
  [[nodiscard]] bool is_signed() const { return is_integer() && static_cast<int>(scalar) % 2 == 0; }
  /// Whether C promotes it to `int` before any operator sees it.
  [[nodiscard]] bool is_promoted() const { return is_integer() && lanes == 1 && lane_size() < 4; }

  [[nodiscard]] int lane_size() const;
  [[nodiscard]] int bits() const { return 8 * lane_size(); }
  [[nodiscard]] int size() const;
  [[nodiscard]] int alignment() const;

  [[nodiscard]] Type with_lanes(int count) const { return {.scalar = scalar, .lanes = count, .rounded = rounded}; }
  [[nodiscard]] Type as_integer(bool with_sign) const;
  [[nodiscard]] Type pointee() const { return {scalar, lanes, layout, Space::none, false, rounded}; }
  [[nodiscard]] Type pointer(Space where, bool constant = false) const {
    return {scalar, lanes, layout, where, constant, rounded};
  }
};

inline constexpr Type kUchar{Scalar::u8}, kInt{Scalar::i32}, kUint{Scalar::u32}, kLong{Scalar::i64},
    kUlong{Scalar::u64}, kFloat{Scalar::f32};

struct Field {
  Type type;
  int count = 0;  // of an array; 0 for a single value
  int offset = 0;
};

struct Struct {
  std::vector<Field> fields;
  int size = 0, alignment = 1;

  void add(Type type, int count);
};

/// Every number and vector in a value of `type`, with its offset.
std::vector<Field> numbers_in(Type type);

/// One lane in a register: an integer extended to 64 bits by its signedness, or the bits of a double.
using Component = uint64_t;

Component wrap(Type type, uint64_t bits);
Component read_lane(Type type, const char* bytes);
void write_lane(Type type, Component lane, char* bytes);

}  // namespace claro::differential
