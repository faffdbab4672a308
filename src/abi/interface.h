#pragma once

// What a host program must know to call a file's kernels, as Clang's syntax tree has it.

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

namespace claro::abi {

/// A pointer to, or an array of, what follows it in a DataType.
struct TypeLayer {
  std::optional<uint64_t> extent;  ///< empty for a pointer
  bool points_to_const = false;

  static auto fields(auto& self) { return std::tie(self.extent, self.points_to_const); }
};

/// A type without its typedefs. An enum or an atomic is the scalar that holds it.
struct DataType {
  std::vector<TypeLayer> layers;   ///< the outermost first
  std::optional<uint32_t> record;  ///< what the layers end in: one of `Interface::records`,
  std::string scalar;              ///< or "void", "bool", "uchar", "float" and so on
  uint32_t lanes = 1;              ///< more for a vector of `scalar`
  uint64_t bytes = 0, alignment = 1;

  static auto fields(auto& self) {
    return std::tie(self.layers, self.record, self.scalar, self.lanes, self.bytes, self.alignment);
  }
};

struct BitField {
  uint64_t first_bit = 0;  ///< within the byte at the field's offset
  uint64_t width = 0;

  static auto fields(auto& self) { return std::tie(self.first_bit, self.width); }
};

struct Field {
  std::string name;  ///< empty for an anonymous struct or union
  DataType type;
  uint64_t offset = 0;
  std::optional<BitField> bits;

  static auto fields(auto& self) { return std::tie(self.name, self.type, self.offset, self.bits); }
};

/// An included file that declares types, which a host program may include too.
struct SharedHeader {
  std::string path;
  std::string guard;            ///< the macro, if it has one
  bool is_read_once = false;    ///< by a guard or by `#pragma once`
  bool tests_language = false;  ///< it asks whether it is read as OpenCL C, so it is written for both
  std::optional<std::vector<std::string>> plain_names;  ///< if it is only types and macros in plain C, all their names

  static auto fields(auto& self) {
    return std::tie(self.path, self.guard, self.is_read_once, self.tests_language, self.plain_names);
  }
};

struct RecordType {
  std::string name;  ///< its typedef's, or else its tag; may be empty
  bool is_union = false, is_defined = false, is_anonymous_member = false;
  std::vector<Field> members;
  uint64_t bytes = 0, alignment = 1;
  std::optional<SharedHeader> header;  ///< that defines it under a name
  std::string name_in_header;          ///< "Ball" or "struct node"

  static auto fields(auto& self) {
    return std::tie(self.name, self.is_union, self.is_defined, self.is_anonymous_member, self.members, self.bytes,
                    self.alignment, self.header, self.name_in_header);
  }
};

enum class ParameterKind : uint8_t { value, pointer, local_pointer, pipe, queue, image, sampler, other };

struct Parameter {
  std::string name;
  std::string declaration;  ///< in OpenCL C
  ParameterKind kind = ParameterKind::other;
  DataType type;  ///< for a local pointer, of what it points to

  static auto fields(auto& self) { return std::tie(self.name, self.declaration, self.kind, self.type); }
};

/// A place where the source relies on something that not every device has.
struct FeatureUse {
  std::string feature;  ///< as in `Target::features`
  std::string what;     ///< "'enqueue_kernel'", "a block"
  std::string file;
  uint32_t line = 0, column = 0;
  std::string source_line;

  static auto fields(auto& self) {
    return std::tie(self.feature, self.what, self.file, self.line, self.column, self.source_line);
  }
};

/// A built-in function, or the operator "*" or "/" on floating point.
struct Operation {
  std::string name;
  uint32_t real_bits = 0;  ///< of its result's components; 0 unless they are floating point

  static auto fields(auto& self) { return std::tie(self.name, self.real_bits); }
};

struct KernelSignature {
  std::string name;
  std::string place;  ///< "file:line:column"
  std::vector<Parameter> parameters;
  std::vector<FeatureUse> uses;       ///< in the kernel and in all that it calls; one per feature and line
  bool follows_pointers = false;      ///< it may reach memory that no argument points into
  std::vector<Operation> operations;  ///< in the kernel and in all that it calls; each once

  static auto fields(auto& self) {
    return std::tie(self.name, self.place, self.parameters, self.uses, self.follows_pointers, self.operations);
  }
};

struct Interface {
  std::vector<KernelSignature> kernels;
  std::vector<RecordType> records;
  std::string whole_source;  ///< the file, with each file that it included in place of the directive

  static auto fields(auto& self) { return std::tie(self.kernels, self.records, self.whole_source); }
};

}  // namespace claro::abi
