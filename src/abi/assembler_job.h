#pragma once

// What the NVIDIA device asks of claro-assembler, which reads one job from the socket on its standard input and answers
// on the same socket.

#include <string>
#include <tuple>

#include "support/encoding.h"

namespace claro::abi {

struct AssemblerJob {
  std::string library;  ///< the path of the PTX compiler of NVIDIA's driver
  std::string gpu;      ///< such as "sm_90"
  std::string ptx;
  bool optimizes = true;

  static auto fields(auto& self) { return std::tie(self.library, self.gpu, self.ptx, self.optimizes); }
};

struct AssemblerAnswer {
  enum class Outcome : uint8_t { assembled, refused, no_assembler };

  Outcome outcome = Outcome::no_assembler;
  Bytes output;  ///< the machine code, or the log of a refusal

  static auto fields(auto& self) { return std::tie(self.outcome, self.output); }
};

}  // namespace claro::abi
