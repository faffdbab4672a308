#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <new>

namespace claro::layer {

/// A value for each address that a handle has had. Looking one up takes no lock, and nothing is ever removed: drivers
/// reuse addresses, so it grows only with the number of objects that are alive at once.
template <class Value, int BucketBits>
class HandleMap {
 public:
  Value* find(const void* handle) {
    Node* node = bucket_of(handle).load(std::memory_order_acquire);
    while (node && node->handle != handle) node = node->next_in_bucket;
    return node ? &node->value : nullptr;
  }

  /// For a handle that the driver has just given to this thread. Null if there is no memory.
  Value* find_or_add(const void* handle) {
    if (Value* known = find(handle)) return known;
    auto* node = new (std::nothrow) Node{handle};
    if (!node) return nullptr;
    push(bucket_of(handle), node, node->next_in_bucket);
    push(newest_, node, node->older);
    return &node->value;
  }

  void for_each(const auto& visit) {
    for (Node* node = newest_.load(std::memory_order_acquire); node; node = node->older) visit(node->value);
  }

 private:
  struct Node {
    const void* handle;
    Node *next_in_bucket = nullptr, *older = nullptr;
    Value value{};
  };

  static void push(std::atomic<Node*>& head, Node* node, Node*& link) {
    while (!head.compare_exchange_weak(link, node)) {
    }
  }

  std::atomic<Node*>& bucket_of(const void* handle) {
    constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
    return buckets_[reinterpret_cast<uintptr_t>(handle) * kGoldenRatio >> (64 - BucketBits)];
  }

  std::array<std::atomic<Node*>, size_t{1} << BucketBits> buckets_{};
  std::atomic<Node*> newest_ = nullptr;
};

}  // namespace claro::layer
