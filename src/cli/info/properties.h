#pragma once

// The one table of properties behind every format of `claro info`.

#include <span>
#include <string>
#include <string_view>

#include "cli/inspect/protocol.h"

namespace claro::cli::info {

enum class Kind {
  text,
  number,
  bytes,
  hexadecimal,
  boolean,
  sizes,
  version,
  versioned_names,
  uuid,
  luid,
  pci_address,
  amd_topology,
  flags,
  choice,
  choices
};

struct Constant {
  uint64_t value;
  std::string_view name;
};

struct Vocabulary {
  std::string_view json_key;
  std::span<const Constant> constants;
};

struct Property {
  cl_uint id;
  std::string_view name;
  Kind kind;
  /// When a driver should answer: alternatives between '|', each of words that must all hold. A word is a lowest
  /// version ("2.0"), a version not yet reached ("<2.0"), an extension, "gpu", "images", "cache", "local"
  /// or "compiler".
  std::string_view gate;
  Vocabulary vocabulary;
};

/// In clinfo's order.
std::span<const Property> platform_properties();
std::span<const Property> device_properties();

/// What gates are decided on.
struct Traits {
  std::string version;  ///< "3.0"
  std::string words;    ///< separated by spaces
};

bool applies(const Property& property, const Traits& traits);

struct Value {
  std::string raw, json, readable;
};

Value text_value(const std::string& text);
Value render(const Property& property, const inspect::Reply& reply);

}  // namespace claro::cli::info
