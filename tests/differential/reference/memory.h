#pragma once

#include <string>
#include <vector>

#include "differential/reference/reference.h"

namespace claro::differential {

/// A variable's id above a byte offset, so that pointers are lanes like any other value.
struct Address {
  uint32_t offset = 0, variable = 0;

  Address operator+(int bytes) const { return {offset + bytes, variable}; }
};

/// Every variable of a launch, with groups run one after another. Throws Undefined on an access that is out of bounds,
/// misaligned, uninitialised or part of a race.
class Memory {
 public:
  explicit Memory(const Program& program);

  void begin_group();
  void switch_to(int item_in_group) { item_ = item_in_group; }
  void pass_barrier(bool fences_global);

  [[nodiscard]] Address advance(Address address, int64_t elements, int element_size) const;
  Lane load(Address address, Type type);
  void store(Address address, Type type, Lane lane);
  /// A store that leaves unspecified bytes.
  void clobber(Address address, int size);
  /// Returns the old value.
  Lane atomic(Op op, Address address, Type type, Lane operand);

  [[nodiscard]] ExpectedBuffer contents(const Variable& buffer) const;

 private:
  enum Access { reads, writes, updates, access_count };
  /// Who accessed a byte, and in which interval between barriers.
  struct Visit {
    int epoch = 0, visitor = 0;
  };
  struct Object {
    const Variable* variable;
    std::string bytes;  // a private variable has one copy per work-item
    std::vector<bool> specified;
    std::vector<std::array<Visit, access_count>> visits;
  };

  /// Checks and records an access. Returns its position in the object's bytes.
  size_t visit(Address address, int size, Access access, int visitor);
  static Lane read(const Object& object, size_t position, Type type);

  std::vector<Object> objects_;
  int item_ = 0;
  int local_epoch_ = 0, global_epoch_ = 0, first_epoch_of_group_ = 0;
};

}  // namespace claro::differential
