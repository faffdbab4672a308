#pragma once

#include <future>
#include <vector>

namespace claro::cli::inspect {

/// `function` of each element, each on a thread of its own.
template <class T>
auto map_in_parallel(const std::vector<T>& elements, const auto& function) {
  using Result = decltype(function(elements.front()));
  std::vector<std::future<Result>> futures;
  futures.reserve(elements.size());
  for (const T& element : elements) futures.push_back(std::async(std::launch::async, function, std::cref(element)));
  std::vector<Result> results;
  results.reserve(futures.size());
  for (auto& future : futures) results.push_back(future.get());
  return results;
}

}  // namespace claro::cli::inspect
