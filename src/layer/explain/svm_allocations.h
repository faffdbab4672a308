#pragma once

// The application's SVM allocations, of which no query tells.

#include "rules/check/facts.h"

namespace claro::layer::svm_allocations {

void add(cl_context context, const void* start, size_t bytes) noexcept;
/// False if `start` is surely not that of an allocation.
bool remove(const void* start) noexcept;
/// Some allocations that were removed may be live.
void lose_track() noexcept;
std::optional<rules::SvmPlace> find(cl_context context, const void* pointer);

}  // namespace claro::layer::svm_allocations
