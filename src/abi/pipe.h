#pragma once

// A pipe's memory, which src/builtins/pipe.cl works on: this header, and then a ring of packets.

#include <array>
#include <cstdint>

namespace claro::abi {

struct alignas(128) PipeHeader {
  uint32_t packet_bytes, capacity;
  std::array<uint64_t, 4> positions{};  ///< where readers and writers are; zeros in an empty pipe
};

constexpr uint32_t kMaxPacketBytes = 1 << 16;

}  // namespace claro::abi
