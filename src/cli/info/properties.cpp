#include "cli/info/properties.h"

#include <CL/cl_ext.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdio>
#include <sstream>

#include "cli/inspect/driver_process.h"
#include "cli/inspect/json_text.h"
#include "support/text.h"

namespace claro::cli::info {
namespace {

using namespace inspect;

bool holds(const std::string& word, const Traits& traits) {
  if (word.starts_with('<')) return traits.version < word.substr(1);
  return word[0] >= '0' && word[0] <= '9' ? traits.version >= word : has_word(traits.words, word);
}

std::string formatted(const char* format, auto... numbers) {
  std::array<char, 64> text{};
  std::snprintf(text.data(), text.size(), format, numbers...);
  return text.data();
}

std::string readable_bytes(uint64_t bytes) {
  constexpr std::array kUnits{"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  const int unit = (std::bit_width(bytes | 1) - 1) / 10;
  return formatted("%.4g %s", std::ldexp(static_cast<double>(bytes), -10 * unit), kUnits.at(unit));
}

std::string hexadecimal(uint64_t number) { return number ? hex(number) : "0"; }

Value version_value(cl_version raw) {
  const std::string dotted = cat(CL_VERSION_MAJOR(raw), '.', CL_VERSION_MINOR(raw), '.', CL_VERSION_PATCH(raw));
  return {hexadecimal(raw), json::object({{"raw", cat(raw)}, {"version", json::quote(dotted)}}), dotted};
}

Value versioned_names_value(const Bytes& bytes) {
  std::vector<std::string> raw, readable;
  json::Members members;
  for (const cl_name_version& entry : name_versions_of(bytes)) {
    const Value version = version_value(entry.version);
    raw.push_back(cat(one_line(name_of(entry)), ':', version.raw));
    readable.push_back(cat(one_line(name_of(entry)), ' ', version.readable));
    members.emplace_back(name_of(entry), version.json);
  }
  return {join(raw, " "), json::object(members), join(readable, ", ")};
}

/// Bytes in hexadecimal, with a dash before each of `breaks`.
Value identifier_value(const Bytes& bytes, std::initializer_list<size_t> breaks) {
  std::string text;
  for (size_t i = 0; i < bytes.size(); ++i)
    text += formatted(std::ranges::count(breaks, i) ? "-%02x" : "%02x", static_cast<unsigned char>(bytes[i]));
  return text_value(text);
}

Value pci_value(unsigned domain, unsigned bus, unsigned device, unsigned function) {
  return text_value(formatted("PCI-E, %04x:%02x:%02x.%u", domain, bus, device, function));
}

std::string constant_name(const Vocabulary& vocabulary, uint64_t value) {
  const auto found = std::ranges::find(vocabulary.constants, value, &Constant::value);
  return found == vocabulary.constants.end() ? hex(value) : std::string(found->name);
}

Value names_value(const Vocabulary& vocabulary, const std::vector<uint64_t>& values) {
  std::vector<std::string> names, quoted;
  for (const uint64_t value : values) {
    names.push_back(value ? constant_name(vocabulary, value) : "CL_NONE");
    quoted.push_back(json::quote(names.back()));
  }
  return {join(names, " | "), json::array(quoted), names.empty() ? "none" : join(names, ", ")};
}

Value flags_value(const Vocabulary& vocabulary, uint64_t flags) {
  std::vector<uint64_t> bits;
  for (const Constant& constant : vocabulary.constants)
    if (flags & constant.value) bits.push_back(constant.value);
  Value value = names_value(vocabulary, bits);
  value.json = json::object({{"raw", cat(flags)}, {std::string(vocabulary.json_key), value.json}});
  return value;
}

Value scalar_value(const Property& property, uint64_t number) {
  const std::string decimal = cat(number);
  switch (property.kind) {
    case Kind::bytes:
      return {decimal, decimal, readable_bytes(number)};
    case Kind::hexadecimal:
      return {hexadecimal(number), decimal, hexadecimal(number)};
    case Kind::boolean:
      return number ? Value{"CL_TRUE", "true", "yes"} : Value{"CL_FALSE", "false", "no"};
    case Kind::version:
      return version_value(number);
    case Kind::flags:
      return flags_value(property.vocabulary, number);
    case Kind::choice:
      return text_value(constant_name(property.vocabulary, number));
    default:
      return {decimal, decimal, decimal};
  }
}

Value failure_value(const std::string& reason) { return text_value(cat("<error: ", reason, '>')); }

}  // namespace

bool applies(const Property& property, const Traits& traits) {
  std::istringstream alternatives{std::string(property.gate)};
  for (std::string alternative; std::getline(alternatives, alternative, '|');) {
    std::istringstream words(alternative);
    bool all_hold = true;
    for (std::string word; words >> word;) all_hold = all_hold && holds(word, traits);
    if (all_hold) return true;
  }
  return property.gate.empty();
}

Value text_value(const std::string& text) { return {one_line(text), json::quote(text), one_line(text)}; }

Value render(const Property& property, const Reply& reply) {
  if (!reply) return failure_value(reply.text);
  const Bytes& bytes = reply.text;
  switch (property.kind) {
    case Kind::text:
      return text_value(text_of(bytes));
    case Kind::versioned_names:
      return versioned_names_value(bytes);
    case Kind::uuid:
      return identifier_value(bytes, {4, 6, 8, 10});
    case Kind::luid:
      return identifier_value(bytes, {2});
    case Kind::sizes: {
      const std::vector<uint64_t> sizes = numbers_of(bytes, sizeof(size_t));
      return {join(sizes, " "), json::array({join(sizes, ", ")}), join(sizes, ", ")};
    }
    case Kind::choices: {
      std::vector<uint64_t> values = numbers_of(bytes, sizeof(intptr_t));
      if (values.size() > 1) std::erase(values, 0);
      return names_value(property.vocabulary, values);
    }
    case Kind::pci_address:
      if (const auto parts = decode<std::array<cl_uint, 4>>(bytes)) return std::apply(pci_value, *parts);
      break;
    case Kind::amd_topology:  // a type, padding, and then the bus, device and function in a byte each
      if (const auto parts = decode<std::array<uint8_t, 24>>(bytes))
        return pci_value(0, (*parts)[21], (*parts)[22], (*parts)[23]);
      break;
    default:
      if (const auto number = number_of(bytes)) return scalar_value(property, *number);
  }
  return failure_value(cat("the driver answered with ", bytes.size(), " bytes"));
}

}  // namespace claro::cli::info
