#include "layer/capture/describe.h"

#include <cstring>

#include "layer/capture/programs.h"
#include "layer/explain/private_context.h"
#include "layer/explain/svm_allocations.h"
#include "layer/explain/vendor.h"
#include "rules/image.h"
#include "support/text.h"

namespace claro::layer::capturing {
namespace {

using capture::Argument, capture::Memory, capture::Placement;
using Way = GivenArgument::Way;

[[noreturn]] void refuse(const auto&... reason) { throw std::runtime_error(cat(reason...)); }

template <class T>
T ask_image(cl_mem image, cl_image_info name) {
  return ask<T>(vendor.clGetImageInfo, image, name).value_or(T{});
}

capture::Image describe_image(cl_mem image, bool has_parent) {
  if (ask_image<cl_uint>(image, CL_IMAGE_NUM_MIP_LEVELS) > 1 || ask_image<cl_uint>(image, CL_IMAGE_NUM_SAMPLES) > 1)
    refuse("an image has mipmaps or several samples");
  const auto format = ask_image<cl_image_format>(image, CL_IMAGE_FORMAT);
  const cl_image_desc shape{ask_memory<cl_mem_object_type>(image, CL_MEM_TYPE),
                            ask_image<size_t>(image, CL_IMAGE_WIDTH), ask_image<size_t>(image, CL_IMAGE_HEIGHT),
                            ask_image<size_t>(image, CL_IMAGE_DEPTH), ask_image<size_t>(image, CL_IMAGE_ARRAY_SIZE)};
  return {shape.image_type,
          format.image_channel_order,
          format.image_channel_data_type,
          static_cast<uint32_t>(ask_image<size_t>(image, CL_IMAGE_ELEMENT_SIZE)),
          rules::extent_of(shape),
          has_parent ? ask_image<size_t>(image, CL_IMAGE_ROW_PITCH) : 0};
}

capture::Sampler describe_sampler(cl_sampler sampler) {
  const auto mode = [&](cl_sampler_info name) {
    return ask<cl_uint>(vendor.clGetSamplerInfo, sampler, name).value_or(0);
  };
  return {mode(CL_SAMPLER_NORMALIZED_COORDS) != 0, mode(CL_SAMPLER_ADDRESSING_MODE), mode(CL_SAMPLER_FILTER_MODE)};
}

/// From the driver, for a program that Claro's compiler could not read.
capture::KernelFacts facts_from_driver(cl_kernel kernel) {
  capture::KernelFacts facts;
  for (const Parameter& parameter : parameters_of(kernel))
    facts.parameters.push_back(
        {.kind = parameter.kind == rules::ArgumentKind::buffer ? Argument::Kind::memory : Argument::Kind::value,
         .name = parameter.name,
         .type = capture::element_type_named(parameter.type_name)});
  return facts;
}

bool has_variables(cl_program program, cl_device_id device) {
  return ask<size_t>(vendor.clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE)
             .value_or(0) != 0;
}

class Describer {
 public:
  Describer(const LaunchCall& call, const WatchedKernel& kernel) : call_(call), kernel_(kernel) {}

  Described run() && {
    result_.context = context_of(call_.queue, ObjectType::queue);
    cl_device_id device = device_of(call_.queue);
    launch_.kernel = kernel_.name;
    launch_.device = {platform_name(platform_of(device)), device_name(device),
                      ask_text(vendor.clGetDeviceInfo, device, CL_DRIVER_VERSION)};
    add_range();
    add_program(device);
    for (size_t index = 0; index < kernel_.arguments.size(); ++index) add_argument(index);
    refuse_shared_host_memory();
    return std::move(result_);
  }

 private:
  void add_range() {
    if (call_.dimensions < 1 || call_.dimensions > 3 || !call_.global) refuse("the range is not valid");
    const auto list = [&](const size_t* sizes) {
      return std::vector<uint64_t>(sizes, sizes ? sizes + call_.dimensions : sizes);
    };
    launch_.range = {list(call_.global), list(call_.local), list(call_.offset)};
  }

  void add_program(cl_device_id device) {
    const std::shared_ptr<BuiltProgram> built = built_program(program_of(call_.kernel), device);
    if (!built) refuse("the program has no source, IL or binary that Claro saw being built");
    const capture::ProgramFacts& program = built->facts();
    const auto found = std::ranges::find(program.kernels, kernel_.name, &capture::KernelFacts::name);
    const bool is_known = found != program.kernels.end() && found->parameters.size() == kernel_.arguments.size();
    capture::KernelFacts facts = is_known ? *found : facts_from_driver(call_.kernel);
    launch_.program = program.program;
    launch_.traits = facts.traits;
    launch_.gaps = program.gaps;
    launch_.gaps.insert(launch_.gaps.end(), facts.gaps.begin(), facts.gaps.end());
    // Where not all that the kernel calls has been read, it may use any of them.
    if (!facts.traits.operations && facts.gaps.empty() && has_variables(program_of(call_.kernel), device))
      launch_.gaps.emplace_back(capture::kVariablesGap);
    if (kernel_.reaches_further && facts.may_follow_pointers)
      launch_.gaps.emplace_back("the memory that clSetKernelExecInfo lets the kernel reach");
    launch_.arguments = std::move(facts.parameters);
    launch_.arguments.resize(kernel_.arguments.size());
    result_.may_follow_pointers = facts.may_follow_pointers;
  }

  void add_argument(size_t index) {
    Argument& argument = launch_.arguments[index];
    const GivenArgument& given = kernel_.arguments[index];
    const bool takes_memory = std::exchange(argument.kind, Argument::Kind::null) == Argument::Kind::memory;
    const std::string name = cat('\'', launch_.name_of_argument(index), '\'');
    switch (given.way) {
      case Way::unset:
        refuse(name, " is not set, or was set by an extension function that Claro does not know");
      case Way::device_address:
        refuse(name, " is a device address");
      case Way::without_value:
        if (!takes_memory) argument = {.kind = Argument::Kind::local, .name = argument.name, .local_bytes = given.size};
        return;
      case Way::value:
        return add_value(argument, given.value, takes_memory, name);
      default:
        if (given.pointer) add_pointer(argument, given, name);
    }
  }

  void add_value(Argument& argument, const Bytes& value, bool takes_memory, const std::string& name) {
    void* handle = nullptr;
    if (value.size() == sizeof handle) std::memcpy(&handle, value.data(), sizeof handle);
    const Object* object = handle && (takes_memory || argument.type.parts.empty()) ? objects::find(handle) : nullptr;
    const auto is = [&](ObjectType type) { return object && object->type == type; };
    if (object && object->released()) refuse(name, " has been released");
    if (is(ObjectType::memory)) {
      if (kind_of(static_cast<cl_mem>(handle)) == ObjectType::pipe) refuse(name, " is a pipe");
      argument.kind = Argument::Kind::memory;
      argument.memory = add_object(static_cast<cl_mem>(handle));
      launch_.memories[argument.memory].has_contents = true;
    } else if (is(ObjectType::sampler)) {
      argument.kind = Argument::Kind::sampler;
      argument.sampler = describe_sampler(static_cast<cl_sampler>(handle));
    } else if (is(ObjectType::queue)) {
      argument.kind = Argument::Kind::queue;
      launch_.traits.enqueues = true;
    } else if (!takes_memory) {
      argument.kind = Argument::Kind::value;
      argument.value = value;
    } else if (handle) {
      refuse(name, " is not a memory object that Claro saw being made");
    }
  }

  void add_pointer(Argument& argument, const GivenArgument& given, const std::string& name) {
    char* pointer = static_cast<char*>(const_cast<void*>(given.pointer));
    auto place = svm_allocations::find(result_.context, pointer);
    if (const auto last = place ? std::nullopt : svm_allocations::find(result_.context, pointer - 1))
      place = {last->offset + 1, 0};  // it marks the end of an allocation
    if (!place) refuse(name, " is a pointer into no SVM or USM allocation, so its extent is unknown");
    const Memory::Kind kind = kind_of_allocation(pointer - place->offset, given.way);
    argument.kind = Argument::Kind::memory;
    argument.offset = place->offset;
    argument.memory =
        add({kind == Memory::Kind::svm ? Placement::Way::svm : Placement::Way::usm, pointer - place->offset},
            {.kind = kind, .bytes = place->offset + place->bytes_left, .has_contents = true});
  }

  [[nodiscard]] Memory::Kind kind_of_allocation(const void* start, Way way) const {
    if (way == Way::svm_pointer) return Memory::Kind::svm;
    const auto query = capture::Transfers(vendor, call_.queue).extension<call::clGetMemAllocInfoINTEL>();
    switch (ask<cl_uint>(query, result_.context, start, CL_MEM_ALLOC_TYPE_INTEL).value_or(0)) {
      case CL_MEM_TYPE_HOST_INTEL:
        return Memory::Kind::host_usm;
      case CL_MEM_TYPE_DEVICE_INTEL:
        return Memory::Kind::device_usm;
      case CL_MEM_TYPE_SHARED_INTEL:
        return Memory::Kind::shared_usm;
      default:
        return Memory::Kind::svm;
    }
  }

  uint32_t add_object(cl_mem object) {
    const auto flags = ask_memory<cl_mem_flags>(object, CL_MEM_FLAGS);
    Memory memory{.access = flags & CL_MEM_READ_ONLY    ? Memory::Access::read_only
                            : flags & CL_MEM_WRITE_ONLY ? Memory::Access::write_only
                                                        : Memory::Access::read_write};
    if (auto* parent = ask_memory<cl_mem>(object, CL_MEM_ASSOCIATED_MEMOBJECT)) memory.parent = add_object(parent);
    if (kind_of(object) == ObjectType::image) {
      memory.kind = Memory::Kind::image;
      memory.image = describe_image(object, memory.parent.has_value());
      memory.bytes = volume(memory.image->extent) * memory.image->pixel_bytes;
    } else {
      memory.bytes = ask_memory<size_t>(object, CL_MEM_SIZE);
      if (memory.parent) memory.origin = ask_memory<size_t>(object, CL_MEM_OFFSET);
    }
    if (memory.bytes == 0) refuse("the driver does not tell the size of a memory object");
    return add({Placement::Way::object, object}, memory);
  }

  /// Arguments that are given the same object get the same index.
  uint32_t add(Placement placement, const Memory& memory) {
    const size_t index =
        std::ranges::find(result_.placements, placement.handle, &Placement::handle) - result_.placements.begin();
    if (index < launch_.memories.size()) return index;
    result_.placements.push_back(placement);
    launch_.memories.push_back(memory);
    return index;
  }

  /// Objects on CL_MEM_USE_HOST_PTR may overlap in ways that a replay would not have.
  void refuse_shared_host_memory() const {
    struct Span {
      const char *start, *end;
      bool may_be_written;
    };
    std::vector<Span> spans;
    for (size_t index = 0; index < launch_.memories.size(); ++index) {
      const Memory& memory = launch_.memories[index];
      void* handle = result_.placements[index].handle;
      const auto* start = static_cast<const char*>(
          memory.is_allocation() ? handle : ask_memory<void*>(static_cast<cl_mem>(handle), CL_MEM_HOST_PTR));
      if (!start || memory.parent) continue;
      const Span own{start, start + memory.bytes, memory.access != Memory::Access::read_only};
      for (const Span& other : spans)
        if (std::max(own.start, other.start) < std::min(own.end, other.end) &&
            (own.may_be_written || other.may_be_written))
          refuse("two arguments share the host's memory through CL_MEM_USE_HOST_PTR");
      spans.push_back(own);
    }
  }

  const LaunchCall& call_;
  const WatchedKernel& kernel_;
  Described result_;
  capture::Launch& launch_ = result_.launch;
};

}  // namespace

Described describe(const LaunchCall& call, const WatchedKernel& kernel) { return Describer(call, kernel).run(); }

}  // namespace claro::layer::capturing
