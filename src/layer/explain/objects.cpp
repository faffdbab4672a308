#include "layer/explain/objects.h"

#include <array>

#include "support/fork.h"

namespace claro::layer {
namespace objects {
namespace {

constexpr auto kRelaxed = std::memory_order_relaxed;

}  // namespace

constinit HandleMap<Object, 18> all;
constinit std::atomic<bool> incomplete = false;
constinit std::atomic<cl_uint> platforms_taken = 0;

Object* add(const void* handle, ObjectType type, const CallInfo& maker) noexcept {
  Object* object = find(handle);
  if (object && type == ObjectType::queue && object->type == type && !object->released()) {
    ++object->references;  // asking for a second default device queue retains the first
    return object;
  }
  if (!object) object = all.find_or_add(handle);
  if (!object) return nullptr;
  object->handle = handle;
  object->type.store(type, kRelaxed);
  object->generation.store(object->generation.load(kRelaxed) + 1, kRelaxed);
  object->lent.store(false, kRelaxed);
  object->failed_build.store(kNoFinding, kRelaxed);
  object->maker = &maker;
  object->site = type == ObjectType::event ? CallSite::native() : CallSite::here();  // scripts do not leak events
  object->fork_depth = fork_depth();
  object->program.store(nullptr, kRelaxed);
  object->kernel.reset();
  object->references.store(1, std::memory_order_release);
  return object;
}

void for_each_held(const std::function<void(const Object&)>& visit) {
  all.for_each([&](const Object& object) {
    if (object.references > 0 && object.fork_depth == fork_depth()) visit(object);
  });
}

std::atomic<FindingId>& failed_creation(ObjectType type) {
  static constinit std::array<std::atomic<FindingId>, static_cast<size_t>(ObjectType::event) + 1> failures{};
  return failures[static_cast<size_t>(type)];
}

}  // namespace objects

bool Object::release_is_final() const { return !lent && !objects::incomplete; }

}  // namespace claro::layer
