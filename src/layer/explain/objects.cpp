#include "layer/explain/objects.h"

#include <pthread.h>

#include <new>

namespace claro::layer {
namespace objects {
namespace {

constexpr auto kRelaxed = std::memory_order_relaxed;

uint32_t forks = 0;
[[maybe_unused]] const int kCountingForks = pthread_atfork(nullptr, nullptr, [] { ++forks; });

/// No two threads add the same handle at once: the driver has just given it to this one.
Object* insert(const void* handle) {
  auto* object = new (std::nothrow) Object{handle};
  if (!object) return nullptr;
  std::atomic<Object*>& bucket = bucket_of(handle);
  while (!bucket.compare_exchange_weak(object->next_in_bucket, object)) {
  }
  return object;
}

}  // namespace

constinit std::array<std::atomic<Object*>, size_t{1} << kBucketBits> buckets{};
constinit std::atomic<bool> incomplete = false;
constinit std::atomic<cl_uint> platforms_taken = 0;

Object* add(const void* handle, ObjectType type, const CallInfo& maker) noexcept {
  Object* object = find(handle);
  if (object && type == ObjectType::queue && object->type == type && !object->released()) {
    ++object->references;  // asking for a second default device queue retains the first
    return object;
  }
  if (!object) object = insert(handle);
  if (!object) return nullptr;
  object->type.store(type, kRelaxed);
  object->generation.store(object->generation.load(kRelaxed) + 1, kRelaxed);
  object->lent.store(false, kRelaxed);
  object->failed_build.store(kNoFinding, kRelaxed);
  object->maker = &maker;
  object->site = CallSite::here();
  object->process = forks;
  object->program.store(nullptr, kRelaxed);
  object->kernel.reset();
  object->references.store(1, std::memory_order_release);
  return object;
}

void for_each_held(const std::function<void(const Object&)>& visit) {
  for (const std::atomic<Object*>& bucket : buckets)
    for (const Object* object = bucket.load(); object; object = object->next_in_bucket)
      if (object->references > 0 && object->process == forks) visit(*object);
}

std::atomic<FindingId>& failed_creation(ObjectType type) {
  static constinit std::array<std::atomic<FindingId>, static_cast<size_t>(ObjectType::event) + 1> failures{};
  return failures[static_cast<size_t>(type)];
}

}  // namespace objects

bool Object::release_is_final() const { return !lent && !objects::incomplete; }

}  // namespace claro::layer
