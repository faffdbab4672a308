#include "layer/added_options.h"

#include <mutex>

#include "layer/explain/objects.h"
#include "layer/explain/vendor.h"
#include "layer/handle_map.h"
#include "layer/version_suffix.h"
#include "support/hash.h"
#include "support/text.h"
#include "support/waiting.h"
#include "support/words.h"

namespace claro::layer {
namespace {

using Notify = void(CL_CALLBACK*)(cl_program, void*);

/// Those that the specification has for both a compiler and the link of an executable.
constexpr std::string_view kLinkOptions[] = {"-cl-denorms-are-zero",          "-cl-no-signed-zeros",
                                             "-cl-unsafe-math-optimizations", "-cl-finite-math-only",
                                             "-cl-fast-relaxed-math",         "-cl-no-subgroup-ifp"};

struct Additions {
  std::string to_builds, to_links, to_version;
};

const Dispatch* below = nullptr;
const Additions* additions = nullptr;

/// For a driver that rewrites the options that it reports, as PoCL does.
struct LastBuild {
  SpinLock lock;
  std::string options;
};
constinit HandleMap<LastBuild, 8> last_builds;

void remember(cl_program program, const char* options) {
  std::string text = options ? options : "";
  if (LastBuild* last = last_builds.find_or_add(program)) {
    const std::scoped_lock lock(last->lock);
    last->options.swap(text);
  }
}

std::optional<std::string> remembered(cl_program program) {
  LastBuild* last = last_builds.find(program);
  if (!last) return std::nullopt;
  const std::scoped_lock lock(last->lock);
  return last->options;
}

std::string joined(const char* own, const std::string& added) {
  return own && *own != 0 ? cat(own, ' ', added) : added;
}

/// Undoes `joined`. A driver may have put white space at the end.
std::optional<std::string> own_part(std::string options, const std::string& added) {
  options.erase(options.find_last_not_of(' ') + 1);
  if (options == added) return "";
  if (added.empty() || !options.ends_with(' ' + added)) return std::nullopt;
  return options.substr(0, options.size() - added.size() - 1);
}

cl_int build_program(cl_program program, cl_uint count, const cl_device_id* devices, const char* options, Notify notify,
                     void* user_data) try {
  remember(program, options);
  return below->clBuildProgram(program, count, devices, joined(options, additions->to_builds).c_str(), notify,
                               user_data);
} catch (const std::bad_alloc&) {
  return CL_OUT_OF_HOST_MEMORY;
}

cl_int compile_program(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                       cl_uint header_count, const cl_program* headers, const char** names, Notify notify,
                       void* user_data) try {
  remember(program, options);
  return below->clCompileProgram(program, count, devices, joined(options, additions->to_builds).c_str(), header_count,
                                 headers, names, notify, user_data);
} catch (const std::bad_alloc&) {
  return CL_OUT_OF_HOST_MEMORY;
}

cl_program link_program(cl_context context, cl_uint count, const cl_device_id* devices, const char* options,
                        cl_uint input_count, const cl_program* inputs, Notify notify, void* user_data,
                        cl_int* status_out) try {
  const std::string all = joined(options, additions->to_links);
  bool adds = !additions->to_links.empty() && std::ranges::count(split_words(all).words, "-create-library") == 0;
  // Some linkers, such as PoCL's, refuse them. The compiler has had them already.
  if (adds)
    on_the_side([&] {
      cl_int status = CL_SUCCESS;
      cl_program trial =
          vendor.clLinkProgram(context, count, devices, all.c_str(), input_count, inputs, nullptr, nullptr, &status);
      if (trial) vendor.clReleaseProgram(trial);
      adds = status != CL_INVALID_LINKER_OPTIONS;
    });
  cl_program linked = below->clLinkProgram(context, count, devices, adds ? all.c_str() : options, input_count, inputs,
                                           notify, user_data, status_out);
  if (linked) on_the_side([&] { remember(linked, options); });
  return linked;
} catch (const std::bad_alloc&) {
  if (status_out) *status_out = CL_OUT_OF_HOST_MEMORY;
  return nullptr;
}

cl_int get_build_info(cl_program program, cl_device_id device, cl_program_build_info name, size_t room, void* out,
                      size_t* size_out) {
  std::optional<std::string> own;
  if (name == CL_PROGRAM_BUILD_OPTIONS)
    on_the_side([&] {
      if (!objects::find(program, ObjectType::program)) return;
      const std::string all = ask_text(vendor.clGetProgramBuildInfo, program, device, name);
      own = own_part(all, additions->to_builds);
      if (!own) own = own_part(all, additions->to_links);
      if (!own && !all.empty()) own = remembered(program);
    });
  // With too little room it fails as it should.
  if (!own || (out && room <= own->size()))
    return below->clGetProgramBuildInfo(program, device, name, room, out, size_out);
  size_t drivers_bytes = 0;
  const cl_int status = below->clGetProgramBuildInfo(program, device, name, 0, nullptr, &drivers_bytes);
  if (status != CL_SUCCESS) return status;
  if (out) std::memcpy(out, own->c_str(), own->size() + 1);
  if (size_out) *size_out = own->size() + 1;
  return CL_SUCCESS;
}

}  // namespace

const Dispatch& add_build_options(const Dispatch& next, const std::string& options) {
  constexpr size_t kDigits = 8;
  std::vector<std::string> words = split_words(options).words;
  below = &next;
  if (words.empty()) return *below;
  std::erase_if(words, [](const std::string& word) { return std::ranges::count(kLinkOptions, word) == 0; });
  const std::string trimmed = options.substr(0, options.find_last_not_of(' ') + 1);
  // Never destroyed, since exit handlers may build.
  additions = new Additions{trimmed, join(words, " "), " options-" + digest_of(trimmed).hex().substr(0, kDigits)};

  static Dispatch table = next;
  table.clBuildProgram = build_program;
  table.clCompileProgram = compile_program;
  table.clLinkProgram = link_program;
  table.clGetProgramBuildInfo = get_build_info;
  table.clGetDeviceInfo = [](auto... query) {
    return device_info_with_suffix(*below, additions->to_version, query...);
  };
  return table;
}

}  // namespace claro::layer
