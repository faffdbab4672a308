#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "support/encoding.h"
#include "support/files.h"
#include "support/hash.h"

namespace claro::runtime {

/// A folder of checksummed entries that any number of processes may share. Whatever goes wrong with it is a miss.
class Cache {
 public:
  /// Tells other processes, while it lives, that this one is making an entry.
  class Claim {
   public:
    explicit Claim(FileDescriptor locked = FileDescriptor()) : locked_(std::move(locked)) {}
    Claim(Claim&&) = default;
    ~Claim();

   private:
    FileDescriptor locked_;
  };

  Cache(std::string folder, uint64_t max_bytes) : folder_(std::move(folder)), max_bytes_(max_bytes) {}
  /// Empty if the settings turn the cache off.
  static std::optional<Cache> from_settings();

  [[nodiscard]] std::optional<Bytes> load(const Digest& key) const;
  void store(const Digest& key, std::string_view contents) const;
  /// Empty while another has it.
  [[nodiscard]] std::optional<Claim> try_to_claim(const Digest& key) const;

 private:
  [[nodiscard]] std::string path_of(const Digest& key) const;
  void evict() const;

  std::string folder_;
  uint64_t max_bytes_;
};

}  // namespace claro::runtime
