#include "api/entry.h"
#include "api/kernel.h"
#include "api/query.h"
#include "support/arithmetic.h"

namespace claro::api {
namespace {

struct Question {
  const BuiltKernel& target;
  size_t input_bytes;
  const void* input;
  size_t output_bytes;

  [[nodiscard]] size_t width() const { return target.built.kernel->sub_group_size(); }
  [[nodiscard]] size_t group_limit() const { return target.built.kernel->max_group_size(); }

  [[nodiscard]] std::span<const size_t> sizes() const {
    return {static_cast<const size_t*>(input), input_bytes / sizeof(size_t)};
  }

  [[nodiscard]] size_t width_by_attribute() const {
    const abi::KernelInfo& info = *target.built.info;
    return info.attributes.find("intel_reqd_sub_group_size") != std::string::npos ? info.required_sub_group_size : 0;
  }

  /// Zeros if no group can have that many sub-groups.
  [[nodiscard]] std::vector<size_t> local_size_for_count() const {
    const size_t count = sizes().front();
    const runtime::Size3 required = target.required_size();
    std::vector<size_t> local(output_bytes == 0 ? 3 : std::clamp<size_t>(output_bytes / sizeof(size_t), 1, 3), 0);
    if (required[0] != 0) {
      const std::span<const size_t> given = std::span(required).first(local.size());
      if (volume(given) == volume(required) && divide_up(volume(required), width()) == count)
        std::ranges::copy(given, local.begin());
    } else if (count > 0 && count <= group_limit() / width()) {
      std::ranges::fill(local, 1);
      local[0] = count * width();
    }
    return local;
  }
};

constexpr QueryRow<Question> kSubGroupQueries[] = {
    CLARO_ROW(CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, size_t, self.width()),
    CLARO_ROW(CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, size_t, divide_up(volume(self.sizes()), self.width())),
    CLARO_ROW(CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, ArrayOf<size_t>, self.local_size_for_count()),
    CLARO_ROW(CL_KERNEL_MAX_NUM_SUB_GROUPS, size_t, divide_up(self.group_limit(), self.width())),
    CLARO_ROW(CL_KERNEL_COMPILE_NUM_SUB_GROUPS, size_t, 0),
    CLARO_ROW(CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL, size_t, self.width_by_attribute()),
};

void get_sub_group_info(cl_kernel kernel, cl_device_id device, cl_kernel_sub_group_info id, size_t input_size,
                        const void* input, size_t size, void* value, size_t* size_out) {
  const BuiltKernel target = unwrap_built(kernel, device);
  answer(kSubGroupQueries, {target, input_size, input, size}, id, {size, value, size_out});
}

}  // namespace

void add_sub_group_calls(rules::Dispatch& table) {
  serve<call::clGetKernelSubGroupInfo, get_sub_group_info>(table);
  serve<call::clGetKernelSubGroupInfoKHR, get_sub_group_info>(table);
}

}  // namespace claro::api
