#pragma once

// One launch, described without reference to any driver. The contents of its memory are in snapshots.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/encoding.h"

namespace claro::capture {

enum class Number : uint8_t { i8, u8, i16, u16, i32, u32, i64, u64, f16, f32, f64, pointer };
inline constexpr std::array<std::string_view, 12> kNumberNames{"char", "uchar", "short", "ushort", "int",    "uint",
                                                               "long", "ulong", "half",  "float",  "double", "pointer"};

constexpr bool is_real(Number number) { return number >= Number::f16 && number <= Number::f64; }
constexpr uint32_t bytes_of(Number number) {
  return std::array<uint32_t, 12>{1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8, 8}[static_cast<size_t>(number)];
}
constexpr std::string_view name_of(Number number) { return kNumberNames[static_cast<size_t>(number)]; }

/// Numbers that lie side by side in an element.
struct Part {
  std::string path;  ///< from the element to them, as in ".inner[2].position"
  uint64_t offset = 0;
  Number number = Number::u8;
  uint64_t count = 1;
  bool is_vector = false;  ///< if not, several are an array

  static auto fields(auto& self) { return std::tie(self.path, self.offset, self.number, self.count, self.is_vector); }
};

/// What a pointer points to, or the type of a value. Bytes that are in no part are padding.
struct ElementType {
  uint64_t bytes = 1;
  std::vector<Part> parts;  ///< in the order of their offsets; none if the type is not known

  static auto fields(auto& self) { return std::tie(self.bytes, self.parts); }
};
inline constexpr uint64_t kMostElementBytes = uint64_t{1} << 24;

ElementType vector_type(Number number, uint32_t lanes);
/// For a name such as "float4*", as clGetKernelArgInfo gives it.
ElementType element_type_named(std::string_view name);

/// What is given to the driver to make one program object.
struct Unit {
  enum class Form : uint8_t { source, il, binary };
  struct Constant {
    uint32_t id = 0;
    Bytes value;

    static auto fields(auto& self) { return std::tie(self.id, self.value); }
  };

  Form form = Form::source;
  Bytes text;
  std::string options;
  std::vector<Constant> constants;  ///< specialization constants

  static auto fields(auto& self) { return std::tie(self.form, self.text, self.options, self.constants); }
};

struct Program {
  std::vector<Unit> units;
  std::optional<std::string> link_options;  ///< empty for one unit that is built in one step

  static auto fields(auto& self) { return std::tie(self.units, self.link_options); }
};

struct Range {
  std::vector<uint64_t> global;
  std::vector<uint64_t> local, offset;  ///< empty where the program passed NULL

  static auto fields(auto& self) { return std::tie(self.global, self.local, self.offset); }
};

/// Its numbers are OpenCL's constants.
struct Image {
  uint32_t type = 0, channel_order = 0, channel_type = 0;
  uint32_t pixel_bytes = 0;
  std::array<uint64_t, 3> extent{1, 1, 1};  ///< as the region of a copy of all of it
  uint64_t row_pitch = 0;                   ///< in its parent, if it has one

  static auto fields(auto& self) {
    return std::tie(self.type, self.channel_order, self.channel_type, self.pixel_bytes, self.extent, self.row_pitch);
  }
};

/// A memory object or an allocation.
struct Memory {
  enum class Kind : uint8_t { buffer, image, svm, host_usm, device_usm, shared_usm };
  enum class Access : uint8_t { read_write, read_only, write_only };

  Kind kind = Kind::buffer;
  Access access = Access::read_write;
  uint64_t bytes = 0;              ///< an image's rows have no gaps
  std::optional<uint32_t> parent;  ///< an earlier memory, whose storage this one shares
  uint64_t origin = 0;             ///< of a sub-buffer
  std::optional<Image> image;
  bool has_contents = false;  ///< false for one that is only a parent

  [[nodiscard]] bool is_allocation() const { return kind >= Kind::svm; }
  static auto fields(auto& self) {
    return std::tie(self.kind, self.access, self.bytes, self.parent, self.origin, self.image, self.has_contents);
  }
};

struct Sampler {
  bool normalized = false;
  uint32_t addressing = 0, filter = 0;

  static auto fields(auto& self) { return std::tie(self.normalized, self.addressing, self.filter); }
};

struct Argument {
  enum class Kind : uint8_t { value, local, null, memory, sampler, queue };

  Kind kind = Kind::value;
  std::string name;  ///< empty if it is not known
  ElementType type;
  bool is_const = false;  ///< what it points to
  Bytes value;
  uint64_t local_bytes = 0;
  uint32_t memory = 0;
  uint64_t offset = 0;  ///< into an allocation
  Sampler sampler;

  static auto fields(auto& self) {
    return std::tie(self.kind, self.name, self.type, self.is_const, self.value, self.local_bytes, self.memory,
                    self.offset, self.sampler);
  }
};

/// A built-in function, or the operator "*" or "/" on floating point.
struct Operation {
  std::string name;
  uint32_t real_bits = 0;  ///< of its result's components; 0 unless they are floating point

  static auto fields(auto& self) { return std::tie(self.name, self.real_bits); }
};

/// What a kernel's code does that bears on whether two devices must agree.
struct Traits {
  std::optional<std::vector<Operation>> operations;  ///< empty if the source could not be read
  bool observes_groups = true;
  bool enqueues = false;  ///< it needs a default queue on the device
  uint32_t unit = 0;      ///< that defines the kernel

  static auto fields(auto& self) { return std::tie(self.operations, self.observes_groups, self.enqueues, self.unit); }
};

struct Device {
  std::string platform, name, driver_version;

  [[nodiscard]] std::string label() const { return name + " (" + platform + ')'; }
  [[nodiscard]] bool is_like(const Device& other) const { return platform == other.platform && name == other.name; }
  static auto fields(auto& self) { return std::tie(self.platform, self.name, self.driver_version); }
};

struct Launch {
  std::string kernel;
  uint64_t number = 0;  ///< among all the launches of the run, from 1
  Device device;
  Program program;
  Range range;
  std::vector<Argument> arguments;
  std::vector<Memory> memories;
  Traits traits;
  std::vector<std::string> gaps;  ///< what the kernel may depend on and is not here, in words
  bool has_results = false;       ///< false if it was refused, failed or crashed

  /// "out", or "argument 2".
  [[nodiscard]] std::string name_of_argument(size_t index) const;
  /// Whether any other memory with contents may overlap this one.
  [[nodiscard]] bool shares_storage(size_t memory) const;

  static auto fields(auto& self) {
    return std::tie(self.kernel, self.number, self.device, self.program, self.range, self.arguments, self.memories,
                    self.traits, self.gaps, self.has_results);
  }
};

}  // namespace claro::capture
