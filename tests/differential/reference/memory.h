#pragma once

#include <optional>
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
  void switch_to(int item_in_group);
  void pass_barrier(bool fences_global);
  /// For the sub-group of the current work-item.
  void pass_sub_group_barrier(bool fences_global);

  [[nodiscard]] Address advance(Address address, int64_t elements, int element_size) const;
  Component load(Address address, Type type);
  void store(Address address, Type type, Component lane);
  /// A store that leaves unspecified bytes.
  void clobber(Address address, int size);
  /// Returns the old value.
  Component atomic(Op op, Address address, Type type, Component operand, Component replacement);
  [[nodiscard]] bool saw_atomics() const { return saw_atomics_; }

  [[nodiscard]] ExpectedBuffer contents(const Variable& buffer) const;

 private:
  enum Access { reads, writes, updates, access_count };
  /// Who accessed a byte, and in which interval between barriers of the group and of the sub-group.
  struct Visit {
    int epoch = 0, sub_group_epoch = 0;
    int16_t visitor = 0, sub_group = 0;
  };
  /// How many barriers have fenced each kind of memory.
  struct Epochs {
    int local = 0, global = 0;

    void pass(bool fences_global) {
      ++local;
      if (fences_global) ++global;
    }
    [[nodiscard]] int of(Space space) const { return space == Space::in_local ? local : global; }
  };
  struct Object {
    const Variable* variable;
    std::string bytes;  // a private variable has one copy per work-item
    std::vector<bool> specified;
    std::vector<std::array<Visit, access_count>> visits;  // none if no race is possible
  };

  /// Checks and records an access. Returns its position in the object's bytes.
  size_t visit(Address address, int size, Access access, int visitor);
  static Component read(const Object& object, size_t position, Type type);

  std::vector<Object> objects_;
  int sub_group_size_, item_ = 0;
  Epochs group_epochs_;
  std::vector<Epochs> sub_group_epochs_;
  int first_epoch_of_group_ = 0;
  std::optional<Address> held_lock_;  // no work-item stops for others while it holds one
  bool saw_atomics_ = false;
};

}  // namespace claro::differential
