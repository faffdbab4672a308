#include "layer/explain/binary_notes.h"

#include "layer/explain/vendor.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/settings.h"
#include "support/text.h"

namespace claro::layer {
namespace {

std::optional<std::string> folder_of(std::string_view topic) {
  const std::optional<std::string> cache = settings::cache_folder();
  return cache ? std::optional(cat(*cache, '/', topic)) : std::nullopt;
}

std::string file_for(const std::string& folder, const unsigned char* binary, size_t bytes) {
  return cat(folder, '/', digest_of({reinterpret_cast<const char*>(binary), bytes}).hex());
}

}  // namespace

void store_binary_note(std::string_view topic, cl_program program, const unsigned char* const* binaries,
                       std::string_view note) {
  const std::optional<std::string> folder = folder_of(topic);
  if (!folder) return;
  make_folders(*folder);
  const auto sizes = ask_list<size_t>(vendor.clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
  for (size_t index = 0; index < sizes.size(); ++index)
    if (binaries[index] && sizes[index] != 0) replace_file(file_for(*folder, binaries[index], sizes[index]), note);
}

std::optional<std::string> find_binary_note(std::string_view topic, const unsigned char* binary, size_t bytes) {
  const std::optional<std::string> folder = folder_of(topic);
  return folder ? read_file(file_for(*folder, binary, bytes)) : std::nullopt;
}

}  // namespace claro::layer
