#include "api/entry.h"
#include "api/platform.h"
#include "api/query.h"
#include "rules/platform.h"

namespace claro::api {
namespace {

using runtime::Context;
using runtime::ErrorListener;
using Notify = decltype(ErrorListener::function);

constexpr QueryRow<Context> kContextQueries[] = {
    CLARO_ROW(CL_CONTEXT_REFERENCE_COUNT, cl_uint, self.api_references()),
    CLARO_ROW(CL_CONTEXT_NUM_DEVICES, cl_uint, self.devices().size()),
    CLARO_ROW(CL_CONTEXT_DEVICES, ArrayOf<cl_device_id>, handles_of(self.devices())),
    CLARO_ROW(CL_CONTEXT_PROPERTIES, ArrayOf<cl_context_properties>, self.properties()),
};

/// `choice` is the parameters that say which devices, and `find` makes them of it.
template <class Call>
cl_context make_context(const cl_context_properties* properties, ErrorListener listener, cl_int* status_out,
                        const auto& find, auto... choice) {
  cl_context result = nullptr;
  const auto act = [&] {
    result = hand_out(runtime::make<Context>(find(choice...), copy_properties(properties), listener));
  };
  const cl_int status =
      checked<Call>(listener, act, properties, choice..., listener.function, listener.user_data, status_out);
  if (status_out) *status_out = status;
  return result;
}

cl_context create_context(const cl_context_properties* properties, cl_uint count, const cl_device_id* devices,
                          Notify notify, void* user_data, cl_int* status) noexcept {
  const auto find = [](auto... named) { return select_devices(named...); };
  return make_context<call::clCreateContext>(properties, {notify, user_data}, status, find, count, devices);
}

std::vector<runtime::Device*> available_devices(cl_device_type type) {
  std::vector<runtime::Device*> devices = Platform::devices_of_type(type);
  std::erase_if(devices, [](const runtime::Device* device) { return !device->is_available(); });
  if (devices.empty()) throw rules::no_device_available(type);
  return devices;
}

cl_context create_context_from_type(const cl_context_properties* properties, cl_device_type type, Notify notify,
                                    void* user_data, cl_int* status) noexcept {
  return make_context<call::clCreateContextFromType>(properties, {notify, user_data}, status, available_devices, type);
}

void get_context_info(cl_context context, cl_context_info id, size_t size, void* value, size_t* size_out) {
  answer(kContextQueries, unwrap<Context>(context), id, {size, value, size_out});
}

void set_destructor_callback(cl_context handle, void (*notify)(cl_context, void*), void* user_data) {
  unwrap<Context>(handle).destructor_callbacks.add(notify, user_data);
}

}  // namespace

void add_context_calls(rules::Dispatch& table) {
  table.clCreateContext = create_context;
  table.clCreateContextFromType = create_context_from_type;
  serve<call::clRetainContext, retain<Context>>(table);
  serve<call::clReleaseContext, release<Context>>(table);
  serve<call::clGetContextInfo, get_context_info>(table);
  serve<call::clSetContextDestructorCallback, set_destructor_callback>(table);
}

}  // namespace claro::api
