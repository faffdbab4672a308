#include "cli/inspect/readings.h"

#include <cstring>

namespace claro::cli::inspect {

std::optional<uint64_t> number_of(const Bytes& bytes) {
  if (bytes.size() != sizeof(uint32_t) && bytes.size() != sizeof(uint64_t)) return std::nullopt;
  return numbers_of(bytes, bytes.size()).front();
}

std::vector<uint64_t> numbers_of(const Bytes& bytes, size_t width) {
  std::vector<uint64_t> numbers(bytes.size() / width);
  for (size_t i = 0; i < numbers.size(); ++i) std::memcpy(&numbers[i], &bytes[i * width], width);
  return numbers;
}

std::vector<cl_name_version> name_versions_of(const Bytes& bytes) {
  std::vector<cl_name_version> entries(bytes.size() / sizeof(cl_name_version));
  bytes.copy(reinterpret_cast<char*>(entries.data()), entries.size() * sizeof(cl_name_version));
  return entries;
}

std::string name_of(const cl_name_version& entry) { return {entry.name, strnlen(entry.name, sizeof entry.name)}; }

}  // namespace claro::cli::inspect
