#pragma once

// Runs many expressions over the same inputs in one kernel, since building is what takes the time.

#include <bit>
#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

#include <ranges>
#include "common/opencl_fixture.h"

namespace claro::test {

/// The name of T in OpenCL C.
template <class T>
std::string type_name() {
  if (std::is_floating_point_v<T>) return sizeof(T) == 4 ? "float" : "double";
  const char* const names[] = {"char", "short", "int", "long"};
  return std::string(std::is_signed_v<T> ? "" : "u") + names[std::countr_zero(sizeof(T))];
}

template <class Value>
std::vector<std::string> expressions_of(const std::vector<std::pair<std::string, Value>>& cases) {
  const auto expressions = std::views::keys(cases);
  return {expressions.begin(), expressions.end()};
}

/// result[e][i] is `expressions[e]` where x, y and z are element i of the first, second and third input, as far as
/// they are given. `declarations` may use those too.
template <class Result, class Input>
std::vector<std::vector<Result>> evaluate(const std::vector<std::string>& expressions,
                                          const std::vector<std::vector<Input>>& inputs,
                                          const std::string& declarations = {}, const std::string& options = {}) {
  std::string source = "typedef " + type_name<Input>() + " T;\nkernel void evaluate(global " + type_name<Result>() +
                       "* out, global const T* in) {\nconst size_t i = get_global_id(0), count = get_global_size(0);\n";
  std::vector<Input> all_inputs;
  for (size_t k = 0; k < inputs.size(); ++k) {
    source += std::string("const T ") + "xyz"[k] + " = in[count * " + std::to_string(k) + " + i];\n";
    all_inputs.insert(all_inputs.end(), inputs[k].begin(), inputs[k].end());
  }
  source += declarations;
  for (const std::string& expression : expressions) source += "\nout[i] = " + expression + "; out += count;";

  const size_t count = inputs.front().size();
  Session session;
  const auto out = session.buffer<Result>(count * expressions.size());
  session.run(session.kernel(source + "\n}", "evaluate", "-cl-std=CL3.0 " + options), {{count}}, out,
              session.buffer(all_inputs));

  const std::vector<Result> all_results = session.read(out);
  std::vector<std::vector<Result>> results;
  for (auto row = all_results.begin(); row != all_results.end(); row += count) results.emplace_back(row, row + count);
  return results;
}

}  // namespace claro::test
