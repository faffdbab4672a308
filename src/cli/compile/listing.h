#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "abi/job.h"

namespace claro::cli::compile {

/// What the back end printed for one kernel: a whole module.
struct KernelListing {
  std::string kernel, text;
};

/// One file of all the kernels. As assembly it is one module, which an assembler takes.
std::string join_listings(const std::vector<KernelListing>& listings, abi::Listing form, const std::string& target);

/// Whether a file that begins with `start` is from `join_listings`.
bool is_listing(std::string_view start);

}  // namespace claro::cli::compile
