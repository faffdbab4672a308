#pragma once

namespace claro {

template <class T>
struct ListLink {
  T *previous = nullptr, *next = nullptr;
};

/// A list threaded through its elements, which it does not own. It never allocates.
template <class T, ListLink<T> T::* Link>
class IntrusiveList {
 public:
  [[nodiscard]] bool empty() const { return !front_; }
  [[nodiscard]] T* front() const { return front_; }
  [[nodiscard]] T* back() const { return back_; }
  static T* next(const T& element) { return (element.*Link).next; }

  void push_back(T& element) {
    element.*Link = {back_, nullptr};
    (back_ ? (back_->*Link).next : front_) = &element;
    back_ = &element;
  }

  void remove(T& element) {
    const ListLink<T> link = element.*Link;
    (link.previous ? (link.previous->*Link).next : front_) = link.next;
    (link.next ? (link.next->*Link).previous : back_) = link.previous;
  }

  /// Null if the list is empty.
  T* pop_front() {
    T* element = front_;
    if (element) remove(*element);
    return element;
  }

 private:
  T *front_ = nullptr, *back_ = nullptr;
};

}  // namespace claro
