#pragma once

// Rules that calls of every kind share: handles, lists, queries and optional features.

#include <span>

#include "rules/failure.h"

namespace claro::rules {

enum class ObjectType {
  platform,
  device,
  context,
  queue,
  memory,
  image,
  pipe,
  sampler,
  program,
  kernel,
  command_buffer,
  event
};

struct HandleFacts {
  const void* address;
  std::optional<ObjectType> type;  ///< empty if it is no object that the driver knows
  bool released = false;           ///< the application has given up its last reference
};

/// "command queue".
std::string_view noun(ObjectType type);

/// What the handle is instead, as in "is NULL".
std::string describe(const HandleFacts& handle);

Failure invalid_handle(ObjectType wanted, const HandleFacts& handle);
/// `maker` is the call that created the object.
Failure used_after_release(ObjectType type, std::string_view maker);
Failure object_leaked(ObjectType type);
Verdict same_context(ObjectType first, const void* first_context, ObjectType second, const void* second_context);
Failure device_not_listed(std::string_view device_name, ObjectType owner);
Failure device_not_named(size_t device_count);

Verdict pointer_given(std::string_view parameter, bool given);
/// For the elements of a list.
Verdict element_given(std::string_view list, size_t index, bool given);

struct ListFacts {
  std::string_view count_name;
  size_t count;
  std::string_view name;
  const void* elements;
};
Verdict list_given(const ListFacts& list);
/// The list may be left out, if its count is then zero.
Verdict list_consistent(const ListFacts& list);
Verdict output_has_room(const ListFacts& list, size_t needed);
Verdict output_wanted(const ListFacts& list, const void* count_out);
Verdict callback_for_data(bool has_callback, const void* user_data);

Failure unknown_query(cl_uint query);
Verdict query_fits(std::string_view query, size_t needed, size_t given);
/// The same for a query whose name is not known.
Verdict query_fits(cl_uint query, size_t needed, size_t given);

enum class Optional {
  images,
  pipes,
  shared_virtual_memory,
  device_queues,
  sub_groups,
  intermediate_language,
  native_kernels,
  program_destructors,
  changing_queues,
  graphics_sharing,
  system_svm,
  timers,
  unified_memory,
};
Failure feature_absent(Optional feature);

Failure host_out_of_memory();
Failure device_failed(std::string_view cause);

}  // namespace claro::rules
