#include "layer/capture/programs.h"

#include <map>

#include "layer/capture/session.h"
#include "layer/explain/vendor.h"
#include "support/files.h"
#include "support/hash.h"

namespace claro::layer::capturing {
namespace {

using capture::Recipe, capture::Unit;
using Notify = void(CL_CALLBACK*)(cl_program, void*);
using Built = std::shared_ptr<BuiltProgram>;

/// What a program is for one of its devices.
struct Form {
  Unit given;
  Built known_binary;  ///< the program that this process took the binary from
  Built built;
};
using Forms = std::map<cl_device_id, Form>;

struct Registry {
  ForkSafeMutex mutex;
  std::map<cl_program, Forms> programs;  ///< an entry lasts until its address is used again
  std::map<Digest, Built> binaries;
};

Dispatch below;
Registry* registry = nullptr;  // never destroyed, since exit handlers may build

Forms forms_of(cl_program program) {
  const std::scoped_lock lock(registry->mutex);
  const auto found = registry->programs.find(program);
  return found == registry->programs.end() ? Forms() : found->second;
}

void store(cl_program program, Forms forms) {
  const std::scoped_lock lock(registry->mutex);
  registry->programs[program].swap(forms);
}

/// `form_for` takes a device.
cl_program note_new(cl_program program, const auto& form_for) {
  if (program)
    on_the_side([&] {
      store(program, {});
      Forms forms;
      for (cl_device_id device : devices_of(program)) forms[device] = form_for(device);
      store(program, std::move(forms));
    });
  return program;
}

cl_program create_with_source(cl_context context, cl_uint count, const char** strings, const size_t* lengths,
                              cl_int* status) {
  return note_new(below.clCreateProgramWithSource(context, count, strings, lengths, status), [&](cl_device_id) {
    Form form;
    for (cl_uint index = 0; index < count; ++index) {
      const bool is_terminated = !lengths || lengths[index] == 0;
      form.given.text += is_terminated ? strings[index] : std::string_view(strings[index], lengths[index]);
    }
    form.given.text.erase(form.given.text.find_last_not_of('\0') + 1);
    return form;
  });
}

cl_program create_with_binary(cl_context context, cl_uint count, const cl_device_id* devices, const size_t* lengths,
                              const unsigned char** binaries, cl_int* statuses, cl_int* status) {
  cl_program program = below.clCreateProgramWithBinary(context, count, devices, lengths, binaries, statuses, status);
  return note_new(program, [&](cl_device_id device) {
    const size_t index = (std::find(devices, devices + count, device) - devices) % count;
    const std::string_view binary(reinterpret_cast<const char*>(binaries[index]), lengths[index]);
    const Digest digest = digest_of(binary);
    const std::scoped_lock lock(registry->mutex);
    const auto known = registry->binaries.find(digest);
    return known != registry->binaries.end() ? Form{.known_binary = known->second}
                                             : Form{{Unit::Form::binary, Bytes(binary)}};
  });
}

cl_program create_with_built_ins(cl_context context, cl_uint count, const cl_device_id* devices, const char* names,
                                 cl_int* status) {
  cl_program program = below.clCreateProgramWithBuiltInKernels(context, count, devices, names, status);
  if (program) on_the_side([&] { store(program, {}); });
  return program;
}

cl_int set_constant(cl_program program, cl_uint id, size_t bytes, const void* value) {
  const cl_int status = below.clSetProgramSpecializationConstant(program, id, bytes, value);
  if (status == CL_SUCCESS)
    on_the_side([&] {
      Forms forms = forms_of(program);
      for (auto& [device, form] : forms)
        form.given.constants.push_back({id, Bytes(static_cast<const char*>(value), bytes)});
      store(program, std::move(forms));
    });
  return status;
}

/// Files may change or go before the first launch.
void read_headers_now(cl_program program) {
  on_the_side([&] {
    const auto may_include = [](const Unit& unit) {
      return unit.form == Unit::Form::source && unit.text.find("include") != Bytes::npos;
    };
    for (const auto& [device, form] : forms_of(program))
      if (form.built && std::ranges::any_of(form.built->recipe().program.units, may_include)) form.built->facts();
  });
}

/// The build is noted first, since its callback may launch. One that is refused leaves the last as it was.
cl_int note_build(cl_program program, std::span<const cl_device_id> devices, const char* options,
                  const auto& gather_headers, const auto& build) {
  std::optional<Forms> earlier;
  on_the_side([&] {
    Forms forms = earlier.emplace(forms_of(program));
    const Recipe::Surroundings surroundings{real_path("."), gather_headers()};
    for (auto& [device, form] : forms) {
      if (!devices.empty() && std::ranges::count(devices, device) == 0) continue;
      Unit unit = form.given;
      unit.options = options ? options : "";
      form.built = form.known_binary ? form.known_binary
                                     : std::make_shared<BuiltProgram>(Recipe{{{std::move(unit)}}, {surroundings}});
    }
    store(program, std::move(forms));
  });
  const cl_int status = build();
  if (status != CL_SUCCESS && earlier) on_the_side([&] { store(program, std::move(*earlier)); });
  return status;
}

cl_int build_program(cl_program program, cl_uint count, const cl_device_id* devices, const char* options, Notify notify,
                     void* user_data) {
  const cl_int status = note_build(
      program, {devices, devices ? count : 0}, options, [] { return std::vector<Recipe::Header>(); },
      [&] { return below.clBuildProgram(program, count, devices, options, notify, user_data); });
  if (status == CL_SUCCESS) read_headers_now(program);
  return status;
}

cl_int compile_program(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                       cl_uint header_count, const cl_program* headers, const char** names, Notify notify,
                       void* user_data) {
  const auto gather_headers = [&] {
    std::vector<Recipe::Header> all;
    for (cl_uint index = 0; headers && names && index < header_count; ++index)
      if (const Forms forms = forms_of(headers[index]); names[index] && !forms.empty())
        all.push_back({names[index], forms.begin()->second.given.text});
    return all;
  };
  return note_build(program, {devices, devices ? count : 0}, options, gather_headers, [&] {
    return below.clCompileProgram(program, count, devices, options, header_count, headers, names, notify, user_data);
  });
}

/// A library's units join those of the program that it is linked into. Null if an input is not known.
Built linked(std::span<const cl_program> inputs, cl_device_id device, const char* options) {
  Recipe whole{{.link_options = options ? options : ""}};
  for (cl_program input : inputs) {
    Form form = forms_of(input)[device];
    if (!form.built) form.built = form.known_binary;
    if (!form.built && form.given.form != Unit::Form::binary) return nullptr;
    const Recipe part = form.built ? form.built->recipe() : Recipe{{{form.given}}, {{}}};
    std::ranges::copy(part.program.units, std::back_inserter(whole.program.units));
    std::ranges::copy(part.surroundings, std::back_inserter(whole.surroundings));
  }
  return std::make_shared<BuiltProgram>(std::move(whole));
}

cl_program link_program(cl_context context, cl_uint count, const cl_device_id* devices, const char* options,
                        cl_uint input_count, const cl_program* inputs, Notify notify, void* user_data, cl_int* status) {
  cl_program program =
      below.clLinkProgram(context, count, devices, options, input_count, inputs, notify, user_data, status);
  note_new(program, [&](cl_device_id device) { return Form{.built = linked({inputs, input_count}, device, options)}; });
  if (program) read_headers_now(program);
  return program;
}

/// A library such as CLBlast builds from source once, and then makes its programs from the binary.
cl_int get_program_info(cl_program program, cl_program_info name, size_t room, void* out, size_t* size_out) {
  const cl_int status = below.clGetProgramInfo(program, name, room, out, size_out);
  if (status != CL_SUCCESS || name != CL_PROGRAM_BINARIES || !out) return status;
  on_the_side([&] {
    const auto sizes = ask_list<size_t>(vendor.clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
    const std::vector<cl_device_id> devices = devices_of(program);
    for (size_t index = 0; index < std::min({sizes.size(), devices.size(), room / sizeof(char*)}); ++index) {
      const char* binary = static_cast<const char* const*>(out)[index];
      const Built built = forms_of(program)[devices[index]].built;
      if (!binary || !built) continue;
      const Digest digest = digest_of({binary, sizes[index]});
      const std::scoped_lock lock(registry->mutex);
      registry->binaries[digest] = built;
    }
  });
  return status;
}

}  // namespace

const capture::ProgramFacts& BuiltProgram::facts() {
  const std::scoped_lock lock(mutex_);
  if (!facts_) facts_ = ask_examiner(recipe_);
  return *facts_;
}

std::shared_ptr<BuiltProgram> built_program(cl_program program, cl_device_id device) {
  // A sub-device runs what was built for its parent.
  for (; device; device = ask_device<cl_device_id>(device, CL_DEVICE_PARENT_DEVICE).value_or(nullptr)) {
    const std::scoped_lock lock(registry->mutex);
    const Forms& forms = registry->programs[program];
    if (const auto found = forms.find(device); found != forms.end() && found->second.built) return found->second.built;
  }
  return nullptr;
}

void note_il(cl_program program, const void* il, size_t bytes) noexcept {
  note_new(program, [&](cl_device_id) { return Form{{Unit::Form::il, Bytes(static_cast<const char*>(il), bytes)}}; });
}

void follow_programs(Dispatch& table) {
  below = table;
  registry = new Registry;
  table.clCreateProgramWithSource = create_with_source;
  table.clCreateProgramWithBinary = create_with_binary;
  table.clCreateProgramWithBuiltInKernels = create_with_built_ins;
  table.clCreateProgramWithIL = [](cl_context context, const void* il, size_t bytes, cl_int* status) {
    cl_program program = below.clCreateProgramWithIL(context, il, bytes, status);
    note_il(program, il, bytes);
    return program;
  };
  table.clSetProgramSpecializationConstant = set_constant;
  table.clBuildProgram = build_program;
  table.clCompileProgram = compile_program;
  table.clLinkProgram = link_program;
  table.clGetProgramInfo = get_program_info;
}

}  // namespace claro::layer::capturing
