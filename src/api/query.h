#pragma once

// The clGet*Info protocol. Each object's properties are a table of rows that spell out the specification's types.

#include <algorithm>
#include <ranges>
#include <span>
#include <string_view>
#include <type_traits>

#include "api/handles.h"

namespace claro::api {

/// In a row's type: a string, and an array of any length.
struct Text {};
template <class Element>
struct ArrayOf {};

class Reply {
 public:
  Reply(size_t capacity, void* value, size_t* size_out) : capacity_(capacity), value_(value), size_out_(size_out) {}

  template <class T>
  void put(std::type_identity<T>, const std::type_identity_t<T>& value) {
    put_bytes(&value, sizeof(T));
  }
  template <class T>
  void put(std::type_identity<ArrayOf<T>>, std::type_identity_t<std::span<const T>> elements) {
    put_bytes(elements.data(), elements.size_bytes());
  }
  void put(std::type_identity<Text>, std::string_view text);

  /// Checks that `bytes` fit and reports their number. Returns where they go, or null if they are not wanted.
  void* reserve(size_t bytes);

  std::string_view query_name;

 private:
  void put_bytes(const void* data, size_t bytes);

  size_t capacity_;
  void* value_;
  size_t* size_out_;
};

template <class Subject>
struct QueryRow {
  cl_uint id;
  std::string_view name;
  void (*get)(const Subject&, Reply&);
};

/// The value is an expression of `self`, the subject.
#define CLARO_ROW(id, Type, ...) \
  {id, #id, []([[maybe_unused]] const auto& self, Reply& reply) { reply.put(std::type_identity<Type>{}, __VA_ARGS__); }}

template <class Subject, size_t Size>
void answer(const QueryRow<Subject> (&rows)[Size], const std::type_identity_t<Subject>& subject, cl_uint id,
            Reply reply) {
  const auto* row = std::ranges::find(rows, id, &QueryRow<Subject>::id);
  if (row == std::end(rows)) throw rules::unknown_query(id);
  reply.query_name = row->name;
  row->get(subject, reply);
}

std::vector<cl_device_id> handles_of(std::span<runtime::Device* const> devices);

}  // namespace claro::api
