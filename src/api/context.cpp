#include "api/dispatch.h"
#include "api/guard.h"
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

cl_context make_context(const cl_context_properties* list, ErrorListener listener, const auto& find_devices) {
  std::vector<cl_context_properties> properties = copy_properties(list);
  const auto pairs = names_and_values(properties);
  require(rules::context_properties_valid(pairs));
  if (const auto named = rules::find_property<cl_context_properties>(pairs, CL_CONTEXT_PLATFORM))
    if (const auto* platform = reinterpret_cast<cl_platform_id>(*named); platform != Platform::get().handle())
      throw rules::invalid_handle(rules::ObjectType::platform, {platform});
  require(rules::callback_for_data(listener.function, listener.user_data));
  return hand_out(runtime::make<Context>(find_devices(), std::move(properties), listener));
}

cl_context create_context(const cl_context_properties* properties, cl_uint count, const cl_device_id* devices,
                          Notify notify, void* user_data, cl_int* status) noexcept {
  const ErrorListener listener{notify, user_data};
  return create("clCreateContext", listener, status, [&] {
    return make_context(properties, listener, [&] {
      require(rules::list_given({"num_devices", count, "devices", devices}));
      std::vector<runtime::Device*> distinct;
      for (cl_device_id handle : std::span(devices, count)) {
        auto& device = unwrap<runtime::Device>(handle);
        if (position_of(device, distinct) == distinct.size()) distinct.push_back(&device);
      }
      return distinct;
    });
  });
}

cl_context create_context_from_type(const cl_context_properties* properties, cl_device_type type, Notify notify,
                                    void* user_data, cl_int* status) noexcept {
  const ErrorListener listener{notify, user_data};
  return create("clCreateContextFromType", listener, status,
                [&] { return make_context(properties, listener, [&] { return Platform::devices_of_type(type); }); });
}

cl_int get_context_info(cl_context context, cl_context_info id, size_t size, void* value, size_t* size_out) noexcept {
  return guard("clGetContextInfo", context,
               [&] { answer(kContextQueries, unwrap<Context>(context), id, {size, value, size_out}); });
}

cl_int set_destructor_callback(cl_context handle, void (*notify)(cl_context, void*), void* user_data) noexcept {
  return guard("clSetContextDestructorCallback", handle, [&] {
    auto& context = unwrap<Context>(handle);
    require(rules::pointer_given("pfn_notify", notify));
    context.destructor_callbacks.add(notify, user_data);
  });
}

}  // namespace

void add_context_calls(cl_icd_dispatch& table) {
  table.clCreateContext = create_context;
  table.clCreateContextFromType = create_context_from_type;
  table.clRetainContext = [](cl_context context) { return retain<Context>("clRetainContext", context); };
  table.clReleaseContext = [](cl_context context) { return release<Context>("clReleaseContext", context); };
  table.clGetContextInfo = get_context_info;
  table.clSetContextDestructorCallback = set_destructor_callback;
}

}  // namespace claro::api
