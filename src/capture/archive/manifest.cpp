#include "capture/archive/manifest.h"

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>
#include <span>

#include "capture/archive/zip.h"
#include "support/text.h"

namespace claro::capture {
namespace {

using Json = nlohmann::ordered_json;
using Names = std::span<const std::string_view>;

constexpr std::string_view kFormatName = "claro-capture";

Names names_of(Number) { return kNumberNames; }
Names names_of(Unit::Form) {
  static constexpr std::string_view kNames[] = {"source", "il", "binary"};
  return kNames;
}
Names names_of(Memory::Kind) {
  static constexpr std::string_view kNames[] = {"buffer", "image", "svm", "host_usm", "device_usm", "shared_usm"};
  return kNames;
}
Names names_of(Memory::Access) {
  static constexpr std::string_view kNames[] = {"read_write", "read_only", "write_only"};
  return kNames;
}
Names names_of(Argument::Kind) {
  static constexpr std::string_view kNames[] = {"value", "local", "null", "memory", "sampler", "queue"};
  return kNames;
}

/// Bytes that appear as pairs of hexadecimal digits.
struct Hex {
  Bytes& bytes;
};

// The keys of each object, for both directions.
void keys(Part& part, auto& key) {
  key("path", part.path), key("offset", part.offset), key("number", part.number), key("count", part.count);
  key("is_vector", part.is_vector);
}
void keys(ElementType& type, auto& key) { key("bytes", type.bytes), key("parts", type.parts); }
void keys(Unit::Constant& constant, auto& key) { key("id", constant.id), key("value", Hex{constant.value}); }
void keys(Unit& unit, auto& key) {
  key("form", unit.form), key("options", unit.options), key("constants", unit.constants);
}
void keys(Program& program, auto& key) { key("units", program.units), key("link_options", program.link_options); }
void keys(Range& range, auto& key) {
  key("global", range.global), key("local", range.local), key("offset", range.offset);
}
void keys(Image& image, auto& key) {
  key("type", image.type), key("channel_order", image.channel_order), key("channel_type", image.channel_type);
  key("pixel_bytes", image.pixel_bytes), key("extent", image.extent), key("row_pitch", image.row_pitch);
}
void keys(Memory& memory, auto& key) {
  key("kind", memory.kind), key("access", memory.access), key("bytes", memory.bytes), key("parent", memory.parent);
  key("origin", memory.origin), key("image", memory.image), key("has_contents", memory.has_contents);
}
void keys(Sampler& sampler, auto& key) {
  key("normalized", sampler.normalized), key("addressing", sampler.addressing), key("filter", sampler.filter);
}
void keys(Argument& argument, auto& key) {
  using enum Argument::Kind;
  key("kind", argument.kind), key("name", argument.name);
  if (argument.kind == value) key("value", Hex{argument.value}), key("type", argument.type);
  if (argument.kind == local) key("bytes", argument.local_bytes);
  if (argument.kind == sampler) key("sampler", argument.sampler);
  if (argument.kind != memory) return;
  key("memory", argument.memory), key("offset", argument.offset), key("is_const", argument.is_const);
  key("type", argument.type);
}
void keys(Operation& operation, auto& key) { key("name", operation.name), key("real_bits", operation.real_bits); }
void keys(Traits& traits, auto& key) {
  key("operations", traits.operations), key("observes_groups", traits.observes_groups);
  key("enqueues", traits.enqueues), key("unit", traits.unit);
}
void keys(Device& device, auto& key) {
  key("platform", device.platform), key("name", device.name), key("driver_version", device.driver_version);
}
void keys(Launch& launch, auto& key) {
  key("kernel", launch.kernel), key("launch", launch.number), key("device", launch.device);
  key("program", launch.program), key("range", launch.range), key("arguments", launch.arguments);
  key("memories", launch.memories), key("traits", launch.traits), key("gaps", launch.gaps);
  key("has_results", launch.has_results);
}

template <class T>
Json written(T& value) {
  if constexpr (std::is_same_v<T, Hex>) {
    std::string digits;
    for (const unsigned char byte : value.bytes) digits += hex(0x100 | byte).substr(3);
    return digits;
  } else if constexpr (std::is_enum_v<T>) {
    return names_of(value)[static_cast<size_t>(value)];
  } else if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
    return value;
  } else if constexpr (Record<T>) {
    Json object = Json::object();
    const auto key = [&](const char* name, auto&& member) { object[name] = written(member); };
    keys(value, key);
    return object;
  } else if constexpr (requires { value.has_value(); }) {
    return value ? written(*value) : Json();
  } else {
    Json list = Json::array();
    for (auto& element : value) list.push_back(written(element));
    return list;
  }
}

/// `place` names the value, for a refusal.
template <class T>
void read(const Json& json, const std::string& place, T& out) {
  const auto require = [&](bool holds, std::string_view wanted) {
    if (!holds) throw BadArchive(cat("is damaged: ", place, " is not ", wanted));
  };
  if constexpr (std::is_same_v<T, Hex>) {
    std::string digits;
    read(json, place, digits);
    require(digits.size() % 2 == 0, "hexadecimal");
    for (const char *pair = digits.data(), *end = pair + digits.size(); pair != end; pair += 2) {
      uint8_t byte = 0;
      require(std::from_chars(pair, pair + 2, byte, 16).ptr == pair + 2, "hexadecimal");
      out.bytes += static_cast<char>(byte);
    }
  } else if constexpr (std::is_enum_v<T>) {
    std::string word;
    read(json, place, word);
    const Names names = names_of(out);
    const auto found = std::ranges::find(names, word);
    require(found != names.end(), "one of " + join(names, ", "));
    out = static_cast<T>(found - names.begin());
  } else if constexpr (std::is_same_v<T, bool>) {
    require(json.is_boolean(), "true or false");
    out = json.get<bool>();
  } else if constexpr (std::is_arithmetic_v<T>) {
    require(json.is_number_unsigned() && json.get<uint64_t>() <= std::numeric_limits<T>::max(), "a number in range");
    out = json.get<T>();
  } else if constexpr (std::is_same_v<T, std::string>) {
    require(json.is_string(), "text");
    out = json.get<std::string>();
  } else if constexpr (Record<T>) {
    require(json.is_object(), "an object");
    const auto key = [&](const char* name, auto&& member) {
      const auto found = json.find(name);
      if (found == json.end()) throw BadArchive(cat("is damaged: ", place, " lacks '", name, "'"));
      read(*found, cat(place, '/', name), member);
    };
    keys(out, key);
  } else if constexpr (requires { out.has_value(); }) {
    if (!json.is_null()) read(json, place, out.emplace());
  } else {
    require(json.is_array(), "a list");
    if constexpr (requires { out.resize(0); }) out.resize(json.size());
    require(json.size() == out.size(), cat("a list of ", out.size()));
    for (size_t index = 0; index < out.size(); ++index) read(json[index], cat(place, '/', index), out[index]);
  }
}

Json parse(std::string_view manifest) {
  // Copying a value takes stack in proportion to its depth.
  constexpr int kMostDepth = 32;
  const auto limit_depth = [](int depth, Json::parse_event_t, Json&) {
    if (depth > kMostDepth) throw BadArchive("is damaged: capture.json is nested too deeply");
    return true;
  };
  Json json = Json::parse(manifest, limit_depth, /*allow_exceptions=*/false);
  if (!json.is_object()) throw BadArchive("is damaged: capture.json is not a JSON object");
  return json;
}

}  // namespace

std::string write_manifest(const Launch& launch) {
  Launch copy = launch;  // `keys` serves the reader too
  Json manifest = {{"format", kFormatName}, {"version", kFormatVersion}};
  manifest.update(written(copy));
  return manifest.dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
}

void require_known_version(std::string_view manifest) {
  Json json = parse(manifest);
  if (json["format"] != Json(kFormatName)) throw BadArchive("is not a capture");
  uint64_t version = 0;
  read(json["version"], "capture.json/version", version);
  if (version == 0) throw BadArchive("is damaged: there is no version 0");
  if (version > kFormatVersion)
    throw BadArchive(
        cat("is from a later Claro: its format has version ", version, ", and this one reads up to ", kFormatVersion));
}

Launch read_manifest(std::string_view manifest) {
  Launch launch;
  read(parse(manifest), "capture.json", launch);
  return launch;
}

}  // namespace claro::capture
