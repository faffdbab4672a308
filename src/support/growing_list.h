#pragma once

#include <atomic>
#include <memory>

namespace claro {

/// Any thread may search it without a lock, while one at a time adds to it.
template <class T>
class GrowingList {
 public:
  /// The newest for which `holds`, or null.
  T* find(const auto& holds) const {
    for (const Node* node = newest_.load(std::memory_order_acquire); node; node = node->older.get())
      if (holds(*node->value)) return node->value.get();
    return nullptr;
  }

  void for_each(const auto& visit) const {
    find([&](T& value) { return visit(value), false; });
  }

  [[nodiscard]] size_t size() const { return size_.load(std::memory_order_relaxed); }

  T& add(std::unique_ptr<T> value) {
    auto node = std::make_unique<Node>();
    *node = {std::move(value), std::move(owned_)};
    owned_ = std::move(node);
    newest_.store(owned_.get(), std::memory_order_release);
    size_.fetch_add(1, std::memory_order_relaxed);
    return *owned_->value;
  }

 private:
  struct Node {
    std::unique_ptr<T> value;
    std::unique_ptr<Node> older;
  };

  std::unique_ptr<Node> owned_;
  std::atomic<const Node*> newest_ = nullptr;
  std::atomic<size_t> size_ = 0;
};

}  // namespace claro
