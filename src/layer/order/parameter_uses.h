#pragma once

// What a kernel does with its pointers and images, as far as its tokens show. It expands no macro.

#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace claro::layer {

struct ParameterUse {
  enum class Index : uint8_t {
    any,
    global_id,         ///< every access is to the element `get_global_id(0)`, perhaps under conditions
    every_global_id,   ///< and at most a bound from above keeps a work-item from it
    part_of_elements,  ///< some accesses are to a member
    some_global_ids,   ///< as `global_id`, with a condition that may pick any of them, such as the odd ones
  };

  std::string name;
  bool is_const = false;
  bool reads = false, writes = false, is_atomic = false;
  bool escapes = true;         ///< it has a use that could be any of those
  uint32_t element_bytes = 0;  ///< 0 if unknown
  Index index = Index::any;

  static auto fields(auto& self) {
    return std::tie(self.name, self.is_const, self.reads, self.writes, self.is_atomic, self.escapes, self.element_bytes,
                    self.index);
  }
};

/// Empty unless `source` has one plain definition of `kernel`.
std::vector<ParameterUse> read_parameter_uses(std::string_view source, std::string_view kernel);

}  // namespace claro::layer
