#include "rules/calls.h"

#include "support/text.h"

namespace claro::rules {
namespace {

struct TypeRow {
  RuleId rule;
  std::string_view noun, maker;
};

/// In the order of ObjectType.
constexpr TypeRow kTypes[] = {
    {"platform-invalid", "platform", "clGetPlatformIDs"},
    {"device-invalid", "device", "clGetDeviceIDs"},
    {"context-invalid", "context", "clCreateContext"},
    {"queue-invalid", "command queue", "clCreateCommandQueueWithProperties"},
    {"memory-invalid", "memory object", "clCreateBuffer"},
    {"image-invalid", "image", "clCreateImage"},
    {"pipe-invalid", "pipe", "clCreatePipe"},
    {"sampler-invalid", "sampler", "clCreateSamplerWithProperties"},
    {"program-invalid", "program", "clCreateProgramWithSource"},
    {"kernel-invalid", "kernel", "clCreateKernel"},
    {"command-buffer-invalid", "command buffer", "clCreateCommandBufferKHR"},
    {"event-invalid", "event", "an enqueue call or clCreateUserEvent"},
};

const TypeRow& row(ObjectType type) { return kTypes[static_cast<size_t>(type)]; }

struct FeatureRow {
  std::string_view name, fix;
};

/// In the order of Optional.
constexpr FeatureRow kFeatures[] = {
    {"images and samplers", "check CL_DEVICE_IMAGE_SUPPORT first, and use buffers where it is false"},
    {"pipes", "check CL_DEVICE_PIPE_SUPPORT first, and use a buffer with an atomic index where it is false"},
    {"shared virtual memory", "check CL_DEVICE_SVM_CAPABILITIES first, and use buffers where it is 0"},
    {"device queues", "check CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES first, and launch from the host where it is 0"},
    {"sub-groups", "check CL_DEVICE_MAX_NUM_SUB_GROUPS first, and use local memory where it is 0"},
    {"programs in an intermediate language",
     "check CL_DEVICE_IL_VERSION first, and build from source where it is empty"},
    {"native kernels", "check CL_DEVICE_EXECUTION_CAPABILITIES first, or call the function from an event callback"},
    {"program-scope destructors", "clean up after the last clReleaseProgram instead"},
    {"changing a queue's properties", "create another queue with the properties that you need"},
    {"sharing with graphics APIs", "check CL_DEVICE_EXTENSIONS first, and copy through host memory instead"},
    {"fine-grained system SVM",
     "check CL_DEVICE_SVM_CAPABILITIES first, and allocate with clSVMAlloc where it lacks that"},
    {"reading its clock from the host",
     "check CL_PLATFORM_HOST_TIMER_RESOLUTION first, and use events' times where it is 0"},
    {"unified shared memory",
     "check CL_DEVICE_EXTENSIONS for cl_intel_unified_shared_memory first, and use buffers or SVM without it"},
};

constexpr std::string_view kReleaseAdvice =
    "release it once for its creation and once for each retain, and not before its last use";

std::string state_of(const ListFacts& list) {
  return cat(list.count_name, " is ", list.count, " and ", list.name, list.elements ? " is not NULL" : " is NULL");
}

}  // namespace

std::string_view noun(ObjectType type) { return row(type).noun; }

std::string describe(const HandleFacts& handle) {
  if (!handle.address) return "is NULL";
  const std::string address = hex(reinterpret_cast<uintptr_t>(handle.address));
  if (handle.released) return cat("(", address, ") has already been released");
  if (handle.type) return cat("(", address, ") is really the handle of this kind of object: ", row(*handle.type).noun);
  return cat("(", address, ") is not a live object of this platform");
}

Failure invalid_handle(ObjectType wanted, const HandleFacts& handle) {
  return {row(wanted).rule, cat("the ", row(wanted).noun, " ", describe(handle)),
          handle.released ? std::string(kReleaseAdvice)
                          : cat("pass a handle from ", row(wanted).maker, ", and check that call's status")};
}

Failure used_after_release(ObjectType type, std::string_view maker) {
  return {"used-after-release", cat("the ", noun(type), " from ", maker, " has already been released"),
          std::string(kReleaseAdvice)};
}

Failure object_leaked(ObjectType type) {
  return {"object-leaked", cat("the ", noun(type), " was never released"), std::string(kReleaseAdvice)};
}

Verdict same_context(ObjectType first, const void* first_context, ObjectType second, const void* second_context) {
  if (first_context == second_context) return std::nullopt;
  return Failure{"context-mismatch",
                 cat("the ", row(first).noun, " belongs to context ", hex(reinterpret_cast<uintptr_t>(first_context)),
                     ", but the ", row(second).noun, " to context ", hex(reinterpret_cast<uintptr_t>(second_context))),
                 "create both in one context"};
}

Failure device_not_listed(std::string_view device_name, ObjectType owner) {
  return {"device-not-listed", cat("device '", device_name, "' is not one of the ", row(owner).noun, "'s"),
          cat("name the device when the ", row(owner).noun, " is created")};
}

Failure device_not_named(size_t device_count) {
  return {"device-invalid", cat("device is NULL, but the kernel's program has ", device_count, " devices"),
          "pass the device that you are asking about"};
}

Verdict pointer_given(std::string_view parameter, bool given) {
  if (given) return std::nullopt;
  return Failure{"pointer-null", cat(parameter, " is NULL"), "pass a valid pointer"};
}

Verdict element_given(std::string_view list, size_t index, bool given) {
  if (given) return std::nullopt;
  return Failure{"pointer-null", cat(list, "[", index, "] is NULL or empty"), "fill in every element that is counted"};
}

Verdict list_given(const ListFacts& list) {
  if (list.count > 0 && list.elements) return std::nullopt;
  return Failure{"list-empty", state_of(list), "pass at least one element, and their number"};
}

Verdict list_consistent(const ListFacts& list) {
  if ((list.count > 0) == (list.elements != nullptr)) return std::nullopt;
  return Failure{"list-mismatch", state_of(list), "pass a list with its length, or NULL with 0"};
}

Verdict output_has_room(const ListFacts& list, size_t needed) {
  if (!list.elements || list.count >= needed) return std::nullopt;
  return Failure{"output-too-small", state_of(list),
                 cat("pass room for at least ", needed, ", or NULL to ask only for the number")};
}

Verdict output_wanted(const ListFacts& list, const void* count_out) {
  if (list.elements || count_out) return std::nullopt;
  return Failure{"output-missing", cat(list.name, " is NULL, and so is the pointer for their number"),
                 "pass at least one of the two"};
}

Verdict callback_for_data(bool has_callback, const void* user_data) {
  if (has_callback || !user_data) return std::nullopt;
  return Failure{"callback-data-alone", "user_data is set, but pfn_notify is NULL", "pass both or neither"};
}

Failure unknown_query(cl_uint query) {
  return {"query-unknown", cat("param_name ", hex(query), " is not a property of this object"),
          "check that the name belongs to this call, and that the device has the extension that defines it"};
}

Verdict query_fits(std::string_view query, size_t needed, size_t given) {
  if (given >= needed) return std::nullopt;
  return Failure{"query-too-small", cat(query, " needs ", needed, " bytes, but param_value_size is ", given),
                 "use the type that the specification gives, or ask for the size first with param_value NULL"};
}

Verdict query_fits(cl_uint query, size_t needed, size_t given) {
  return query_fits(cat("param_name ", hex(query)), needed, given);
}

Failure feature_absent(Optional feature) {
  const FeatureRow& absent = kFeatures[static_cast<size_t>(feature)];
  return {"feature-absent", cat("the device does not support ", absent.name), std::string(absent.fix)};
}

Failure host_out_of_memory() {
  return {"host-out-of-memory", "the host has no memory left", "release objects that are no longer needed"};
}

Failure device_failed(std::string_view cause) {
  return {"device-failed", std::string(cause),
          "remove that cause and try again; if the compiler crashed, please report it with the kernel's source"};
}

}  // namespace claro::rules
