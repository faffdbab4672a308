#include "differential/reference/memory.h"

#include <utility>

#include "differential/reference/arithmetic.h"

namespace claro::differential {
namespace {

constexpr int kSeveralVisitors = -1;

/// Atomics of one kind commute, so they count as one visitor whichever work-items make them.
int visitor_for(Op atomic) {
  const Op kind = atomic == Op::atomic_peek ? Op::atomic_cmpxchg : atomic == Op::unlock ? Op::try_lock : atomic;
  return kSeveralVisitors - static_cast<int>(kind);
}

/// So do the work-items that hold one of the locks in an array.
int visitor_for(Address lock) { return -1000 - static_cast<int>(lock.offset); }

}  // namespace

Memory::Memory(const Program& program)
    : sub_group_size_(program.sub_group_size ? program.sub_group_size : program.range.group_size()),
      sub_group_epochs_(program.range.group_size() / sub_group_size_ + 1) {
  for (const Variable& variable : program.variables) {
    const bool is_private = variable.space == Space::in_private;
    const size_t size = variable.size(), copies = is_private ? program.range.group_size() : 1;
    objects_.push_back({&variable, variable.contents, std::vector<bool>(size * copies, !variable.contents.empty())});
    objects_.back().bytes.resize(size * copies);
    if (!is_private && !variable.read_only) objects_.back().visits.resize(size);
  }
}

void Memory::begin_group() {
  pass_barrier(true);
  first_epoch_of_group_ = group_epochs_.global;
  for (Object& object : objects_) {
    const Variable& variable = *object.variable;
    if (variable.space > Space::in_local) continue;
    object.specified.assign(object.specified.size(), !variable.contents.empty());
    if (variable.contents.empty()) continue;
    for (size_t at = 0; at < object.bytes.size(); at += variable.size())
      variable.contents.copy(&object.bytes[at], variable.size());
  }
}

void Memory::switch_to(int item_in_group) {
  if (held_lock_) throw Undefined("a lock is not released");
  item_ = item_in_group;
}

void Memory::pass_barrier(bool fences_global) { group_epochs_.pass(fences_global); }

void Memory::pass_sub_group_barrier(bool fences_global) {
  sub_group_epochs_[item_ / sub_group_size_].pass(fences_global);
}

Address Memory::advance(Address address, int64_t elements, int element_size) const {
  const __int128 offset = address.offset + __int128{elements} * element_size;
  const Variable& variable = *objects_[address.variable].variable;
  if (offset < 0 || offset > variable.size()) throw Undefined("a pointer leaves " + variable.name);
  return {static_cast<uint32_t>(offset), address.variable};
}

size_t Memory::visit(Address address, int size, Access access, int visitor) {
  Object& object = objects_[address.variable];
  const Variable& variable = *object.variable;
  if (static_cast<int>(address.offset) + size > variable.size()) throw Undefined("out of bounds in " + variable.name);
  if (variable.space == Space::in_private) return item_ * variable.size() + address.offset;
  if (object.visits.empty()) return address.offset;
  if (held_lock_ && variable.under_lock) {
    access = updates;
    visitor = visitor_for(*held_lock_);
  }

  const bool is_local = variable.space == Space::in_local;
  const int sub_group = item_ / sub_group_size_;
  const int now = group_epochs_.of(variable.space), sub_group_now = sub_group_epochs_[sub_group].of(variable.space);
  for (int i = 0; i < size; ++i) {
    for (const Access kind : {reads, writes, updates}) {
      Visit& last = object.visits[address.offset + i][kind];
      const bool by_other_group = !is_local && last.epoch != 0 && last.epoch < first_epoch_of_group_;
      const bool by_other_sub_group = last.epoch == now && last.sub_group != sub_group;
      const bool concurrent = by_other_sub_group || (last.epoch == now && last.sub_group_epoch == sub_group_now);
      const bool unordered = by_other_group || (concurrent && last.visitor != visitor);
      const bool commutes = kind == access && (kind == reads || (kind == updates && last.visitor == visitor));
      if (unordered && !commutes) throw Undefined("a race on " + variable.name);
      if (kind == access && !by_other_group)
        last = {now, sub_group_now, static_cast<int16_t>(unordered ? kSeveralVisitors : visitor),
                static_cast<int16_t>(by_other_sub_group ? kSeveralVisitors : sub_group)};
    }
  }
  return address.offset;
}

Component Memory::read(const Object& object, size_t position, Type type) {
  for (int i = 0; i < type.lane_size(); ++i)
    if (!object.specified[position + i]) throw Undefined("an unspecified value in " + object.variable->name);
  return read_lane(type, &object.bytes[position]);
}

Component Memory::load(Address address, Type type) {
  const Object& object = objects_[address.variable];
  if (address.offset % type.lane_size() != 0) throw Undefined("a misaligned load from " + object.variable->name);
  return read(object, visit(address, type.lane_size(), reads, item_), type);
}

void Memory::store(Address address, Type type, Component lane) {
  Object& object = objects_[address.variable];
  if (address.offset % type.lane_size() != 0) throw Undefined("a misaligned store to " + object.variable->name);
  const size_t position = visit(address, type.lane_size(), writes, item_);
  write_lane(type, lane, &object.bytes[position]);
  for (int i = 0; i < type.lane_size(); ++i) object.specified[position + i] = true;
}

void Memory::clobber(Address address, int size) {
  const size_t position = visit(address, size, writes, item_);
  for (int i = 0; i < size; ++i) objects_[address.variable].specified[position + i] = false;
}

Component Memory::atomic(Op op, Address address, Type type, Component operand, Component replacement) {
  Object& object = objects_[address.variable];
  const size_t position = visit(address, type.lane_size(), updates, visitor_for(op));
  const Component old = read(object, position, type);
  write_lane(type, atomic_result(op, type, old, operand, replacement), &object.bytes[position]);
  saw_atomics_ = true;
  if (op == Op::try_lock && old == 0) held_lock_ = address;
  if (op == Op::unlock && !std::exchange(held_lock_, std::nullopt)) throw Undefined("a lock is released but not held");
  return old;
}

ExpectedBuffer Memory::contents(const Variable& buffer) const {
  return {&buffer, objects_[buffer.id].bytes, objects_[buffer.id].specified};
}

}  // namespace claro::differential
