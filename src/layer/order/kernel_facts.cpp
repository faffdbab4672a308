#include "layer/order/kernel_facts.h"

#include <map>
#include <mutex>

#include "layer/explain/binary_notes.h"
#include "layer/explain/private_context.h"
#include "layer/explain/source_text.h"
#include "layer/explain/vendor.h"
#include "layer/order/driver.h"
#include "support/checksum.h"
#include "support/fork.h"
#include "support/settings.h"
#include "support/split.h"

namespace claro::layer {
namespace {

/// Each is for the object of one `generation` at its address.
struct KnownKernel {
  uint32_t generation = 0;
  std::shared_ptr<const KernelFacts> facts;
};

struct KnownProgram {
  uint32_t generation = 0;
  std::shared_ptr<const std::string> source;
  std::map<std::string, std::shared_ptr<const KernelFacts>> kernels;
};

struct NotedKernel {
  std::string name;
  std::vector<ParameterUse> parameters;

  static auto fields(auto& self) { return std::tie(self.name, self.parameters); }
};

/// A change to ParameterUse's fields needs a new one.
constexpr std::string_view kTopic = "parameters-1";

constinit HandleMap<std::vector<NotedKernel>, 8> loaded_binaries;
constinit HandleMap<KnownKernel, 10> kernels;
constinit HandleMap<KnownProgram, 8> programs;
constinit ForkSafeMutex mutex;

ParameterUse ask_declaration(cl_kernel kernel, cl_uint index) {
  const auto query = driver.clGetKernelArgInfo;
  const auto address = ask<cl_uint>(query, kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER);
  if (!address) return {};
  const auto access = ask<cl_uint>(query, kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER);
  const auto qualifiers = ask<cl_bitfield>(query, kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER).value_or(0);
  const std::string type = ask_text(query, kernel, index, CL_KERNEL_ARG_TYPE_NAME);
  return {.name = ask_text(query, kernel, index, CL_KERNEL_ARG_NAME),
          .is_const = address == CL_KERNEL_ARG_ADDRESS_CONSTANT || (qualifiers & CL_KERNEL_ARG_TYPE_CONST) ||
                      access == CL_KERNEL_ARG_ACCESS_READ_ONLY,
          .writes = access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY,
          .element_bytes = bytes_of_type(type.substr(0, type.find('*')))};
}

/// Libraries such as CLBlast make a kernel anew for each launch.
std::shared_ptr<const KernelFacts> find_or_make(cl_kernel kernel, const Object& object) {
  const Object* program = objects::find(object.program.load(), ObjectType::program);
  KnownProgram* known = program ? programs.find_or_add(program->handle) : nullptr;
  std::string name = kernel_name(kernel);
  std::shared_ptr<const std::string> source;
  if (known) {
    const std::scoped_lock lock(mutex);
    if (known->generation != program->generation) *known = {program->generation};
    if (const auto found = known->kernels.find(name); found != known->kernels.end()) return found->second;
    source = known->source;
  }
  if (!source) source = std::make_shared<const std::string>(source_of(object.program));
  auto facts = std::make_shared<const KernelFacts>(kernel, name, source, object.kernel->arguments.size());
  if (known) {
    const std::scoped_lock lock(mutex);
    known->source = source;
    known->kernels[name] = facts;
  }
  return facts;
}

}  // namespace

std::shared_ptr<const KernelFacts> KernelFacts::of(cl_kernel kernel) {
  const Object* object = objects::find(kernel, ObjectType::kernel);
  KnownKernel* known = object && object->kernel && !object->released() ? kernels.find_or_add(kernel) : nullptr;
  if (!known) return nullptr;
  {
    const std::scoped_lock lock(mutex);
    if (known->generation == object->generation) return known->facts;
  }
  auto facts = find_or_make(kernel, *object);
  const std::scoped_lock lock(mutex);
  *known = {object->generation, facts};
  return facts;
}

KernelFacts::KernelFacts(cl_kernel kernel, std::string name, std::shared_ptr<const std::string> source,
                         size_t parameters)
    : name_(std::move(name)), source_(std::move(source)) {
  const Object* program = objects::find(program_of(kernel), ObjectType::program);
  if (program && program->is_from<call::clCreateProgramWithBinary>())
    if (const std::vector<NotedKernel>* notes = loaded_binaries.find(program->handle))
      for (const NotedKernel& noted : *notes)
        if (noted.name == name_ && noted.parameters.size() == parameters) declared_ = noted.parameters;
  for (cl_uint index = declared_.size(); index < parameters; ++index)
    declared_.push_back(ask_declaration(kernel, index));
}

const ParameterUse& KernelFacts::parameter(size_t index) const {
  static const auto& unknown = *new ParameterUse;
  const std::vector<ParameterUse>& uses = read_.get([&] {
    std::vector<ParameterUse> read = read_parameter_uses(*source_, name_);
    if (read.size() != declared_.size()) return declared_;
    for (size_t each = 0; each < read.size(); ++each) {
      read[each].is_const |= declared_[each].is_const;
      if (declared_[each].element_bytes != 0) read[each].element_bytes = declared_[each].element_bytes;
    }
    return read;
  });
  return index < uses.size() ? uses[index] : unknown;  // a program may be built again with other parameters
}

void note_binaries_taken(cl_program program, const unsigned char* const* binaries) {
  const std::string source = settings::kCacheMib.get() != 0 ? source_of(program) : "";
  if (source.empty()) return;
  const std::string names = ask_text(driver.clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES);
  std::vector<NotedKernel> notes;
  for (const std::string_view name : split_at(names, ';'))
    if (!name.empty()) notes.push_back({std::string(name), read_parameter_uses(source, name)});
  store_binary_note(kTopic, program, binaries, with_checksum(encode(notes)));
}

void note_binary_loaded(cl_program program, const unsigned char* binary, size_t bytes) {
  std::vector<NotedKernel>* notes = loaded_binaries.find_or_add(program);
  if (!notes) return;
  notes->clear();
  const std::string stored = find_binary_note(kTopic, binary, bytes).value_or("");
  if (auto decoded = decode<std::vector<NotedKernel>>(verified_payload(stored).value_or("")))
    *notes = std::move(*decoded);
}

}  // namespace claro::layer
