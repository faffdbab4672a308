#include "layer/explain/program_grouping.h"

#include <cstring>

#include "layer/explain/binary_notes.h"
#include "layer/explain/grouping.h"
#include "layer/explain/private_context.h"
#include "layer/explain/vendor.h"
#include "layer/version_suffix.h"

namespace claro::layer {
namespace {

using Obstacle = std::optional<std::string>;

constexpr std::string_view kVersionSuffix = " regrouping", kTopic = "grouping";
/// What a binary's file holds if there is no obstacle.
constexpr std::string_view kIndependent = "independent of its grouping";

const Dispatch* below = nullptr;

struct Loaded {
  bool is_known = false;
  Obstacle obstacle;
};
constinit HandleMap<Loaded, 8> loaded;

void store_answer(cl_program program, const unsigned char* const* binaries) {
  store_binary_note(kTopic, program, binaries, grouping_obstacle_of(program).value_or(std::string(kIndependent)));
}

Obstacle find_answer(cl_uint count, const size_t* lengths, const unsigned char* const* binaries) {
  for (cl_uint index = 0; index < count; ++index) {
    Obstacle stored = find_binary_note(kTopic, binaries[index], lengths[index]);
    if (!stored) return "it comes from a binary that was not built under --fix; empty the program's own cache once";
    if (*stored != kIndependent) return stored;
  }
  return std::nullopt;
}

cl_int get_program_info(cl_program program, cl_program_info name, size_t room, void* out, size_t* size_out) {
  const cl_int status = below->clGetProgramInfo(program, name, room, out, size_out);
  if (status == CL_SUCCESS && name == CL_PROGRAM_BINARIES && out)
    on_the_side([&] { store_answer(program, static_cast<const unsigned char* const*>(out)); });
  return status;
}

cl_program create_with_binary(cl_context context, cl_uint count, const cl_device_id* devices, const size_t* lengths,
                              const unsigned char** binaries, cl_int* statuses, cl_int* status) {
  cl_program program = below->clCreateProgramWithBinary(context, count, devices, lengths, binaries, statuses, status);
  if (Loaded* notes = program ? loaded.find_or_add(program) : nullptr) {
    notes->is_known = false;
    on_the_side([&] { *notes = {true, find_answer(count, lengths, binaries)}; });
  }
  return program;
}

}  // namespace

Obstacle grouping_obstacle_of(cl_program program) {
  const Object* object = objects::find(program, ObjectType::program);
  if (const Loaded* notes = loaded.find(program);
      object && object->is_from<call::clCreateProgramWithBinary>() && notes && notes->is_known)
    return notes->obstacle;
  const std::string source = source_of(program);
  if (!source.empty())
    for (cl_device_id device : devices_of(program))
      if (Obstacle found = find_grouping_obstacle(source, build_options(program, device))) return found;
  return find_grouping_obstacle(source, "");
}

const Dispatch& follow_binaries(const Dispatch& next) {
  below = &next;
  static Dispatch table = next;
  table.clGetProgramInfo = get_program_info;
  table.clCreateProgramWithBinary = create_with_binary;
  table.clGetDeviceInfo = [](auto... query) { return device_info_with_suffix(*below, kVersionSuffix, query...); };
  return table;
}

}  // namespace claro::layer
