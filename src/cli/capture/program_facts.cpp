#include "cli/capture/program_facts.h"

#include <algorithm>
#include <climits>
#include <filesystem>
#include <span>

#include "abi/compiler_process.h"
#include "abi/interface.h"
#include "abi/targets.h"
#include "cli/compile/program.h"
#include "cli/replay/option_text.h"
#include "support/arithmetic.h"
#include "support/text.h"

namespace claro::cli::capturing {
namespace {

using capture::Argument, capture::ElementType, capture::KernelFacts, capture::Number, capture::Part, capture::Unit;

/// The compiler has the job's source under the first name, and gives its interface if the job names it in another way.
constexpr std::string_view kSourceName = "<source>", kSourceAsFile = "./<source>";
constexpr size_t kMostParts = 4096;

/// Whether results that agree as `parts` agree as `others` too: those lie in integers, or in numbers of their own type.
bool speaks_for(std::span<const Part> parts, std::span<const Part> others) {
  const auto end_of = [](const Part& part) { return part.offset + part.count * bytes_of(part.number); };
  return std::ranges::all_of(others, [&](const Part& other) {
    uint64_t covered = other.offset;
    for (const Part& part : parts)
      if (part.offset <= covered && (!is_real(part.number) || part.number == other.number))
        covered = std::max(covered, end_of(part));
    return covered >= end_of(other);
  });
}

/// Lists the numbers of a type.
class Flattener {
 public:
  explicit Flattener(const abi::Interface& interface) : records_(interface.records) {}

  /// `layer` is the first of the type's layers that counts.
  ElementType run(const abi::DataType& type, size_t layer) && {
    const uint64_t bytes = add(type, layer, 0, "");
    if (bytes == 0 || bytes > capture::kMostElementBytes || parts_.size() > kMostParts || is_open_ended_) return {};
    return {bytes, std::move(parts_)};
  }

 private:
  /// Returns the size.
  uint64_t add(const abi::DataType& type, size_t layer, uint64_t offset, const std::string& path) {
    if (layer < type.layers.size()) {
      if (const auto extent = type.layers[layer].extent) return add_array(type, layer, *extent, offset, path);
      parts_.push_back({path, offset, Number::pointer});
      return bytes_of(Number::pointer);
    }
    if (type.record) return add_record(records_[*type.record], offset, path);
    const ElementType plain = capture::element_type_named(
        cat(type.scalar == "bool" ? "uchar" : type.scalar, type.lanes > 1 ? cat(type.lanes) : ""));
    for (const Part& part : plain.parts) parts_.push_back({path, offset, part.number, part.count, part.is_vector});
    return plain.parts.empty() ? 0 : plain.bytes;
  }

  uint64_t add_array(const abi::DataType& type, size_t layer, uint64_t extent, uint64_t offset,
                     const std::string& path) {
    is_open_ended_ |= extent == 0;
    if (extent == 0) return 0;
    if (layer + 1 == type.layers.size() && !type.record && type.lanes == 1) {
      const uint64_t bytes = add(type, layer + 1, offset, path);
      if (bytes != 0) parts_.back().count = extent;
      return bytes * extent;
    }
    const uint64_t bytes = add(type, layer + 1, offset, path + "[0]");
    for (uint64_t index = 1; index < extent && bytes != 0 && parts_.size() <= kMostParts; ++index)
      add(type, layer + 1, offset + index * bytes, cat(path, '[', index, ']'));
    return bytes * extent;
  }

  /// Returns where it ends. A bit-field is its bytes, but for those before `taken`, which it shares with earlier ones.
  uint64_t add_member(const abi::Field& member, uint64_t offset, const std::string& path, uint64_t taken = 0) {
    const std::string own_path = member.name.empty() ? path : cat(path, '.', member.name);
    const std::optional<abi::BitField>& bits = member.bits;
    if (!bits) return member.offset + add(member.type, 0, offset + member.offset, own_path);
    const uint64_t start = std::max(member.offset, taken);
    const uint64_t end = member.offset + divide_up(bits->first_bit + bits->width, CHAR_BIT);
    if (start < end) parts_.push_back({own_path, offset + start, Number::u8, end - start});
    return end;
  }

  uint64_t add_record(const abi::RecordType& record, uint64_t offset, const std::string& path) {
    if (record.is_union) return add_union(record, offset, path);
    uint64_t end = 0;
    for (const abi::Field& member : record.members)
      if (member.offset >= end || member.bits) end = add_member(member, offset, path, end);
    return record.bytes;
  }

  /// It is taken for its first member that speaks for all. If none does, as with a float and an int, it is bytes.
  uint64_t add_union(const abi::RecordType& record, uint64_t offset, const std::string& path) {
    std::vector<Part> earlier = std::exchange(parts_, {});
    std::vector<std::vector<Part>> members;
    for (const abi::Field& member : record.members) {
      add_member(member, offset, path);
      members.push_back(std::exchange(parts_, {}));
    }
    const auto chosen = std::ranges::find_if(members, [&](const std::vector<Part>& each) {
      return std::ranges::all_of(members, [&](const std::vector<Part>& other) { return speaks_for(each, other); });
    });
    parts_ = std::move(earlier);
    if (chosen != members.end())
      parts_.insert(parts_.end(), chosen->begin(), chosen->end());
    else if (record.bytes != 0)
      parts_.push_back({path, offset, Number::u8, record.bytes});
    return record.bytes;
  }

  const std::vector<abi::RecordType>& records_;
  std::vector<Part> parts_;
  bool is_open_ended_ = false;  ///< it has a flexible array, so the memory is no row of such elements
};

Argument describe(const abi::Parameter& parameter, const abi::Interface& interface) {
  Argument argument{.name = parameter.name};
  if (parameter.kind == abi::ParameterKind::value) argument.type = Flattener(interface).run(parameter.type, 0);
  if (parameter.kind != abi::ParameterKind::pointer) return argument;
  argument.kind = Argument::Kind::memory;
  argument.type = Flattener(interface).run(parameter.type, 1);
  argument.is_const = parameter.type.layers.front().points_to_const;
  return argument;
}

KernelFacts describe(const abi::KernelSignature& kernel, const abi::Interface& interface) {
  KernelFacts facts{.name = kernel.name, .may_follow_pointers = kernel.follows_pointers};
  for (const abi::Parameter& parameter : kernel.parameters) facts.parameters.push_back(describe(parameter, interface));
  facts.traits.operations.emplace();
  for (const auto& [name, real_bits] : kernel.operations) facts.traits.operations->push_back({name, real_bits});
  for (const abi::FeatureUse& use : kernel.uses) {
    facts.traits.enqueues |= use.feature == "__opencl_c_device_enqueue";
    const std::string gap = cat("the value of ", use.what, ", which lasts between launches");
    if (use.feature == "__opencl_c_program_scope_global_variables" && std::ranges::count(facts.gaps, gap) == 0)
      facts.gaps.push_back(gap);
  }
  return facts;
}

/// SPIR-V has no syntax tree.
KernelFacts describe(const abi::KernelInfo& kernel, const abi::ProgramInfo& program) {
  KernelFacts facts{.name = kernel.name, .traits = {.enqueues = kernel.uses_device_enqueue}};
  for (const abi::ArgumentInfo& argument : kernel.arguments) {
    const bool is_memory = argument.is_pointer() && argument.kind != abi::ArgumentKind::local_pointer;
    facts.parameters.push_back({is_memory ? Argument::Kind::memory : Argument::Kind::value, argument.name,
                                capture::element_type_named(argument.type_name), argument.is_const});
  }
  if (!program.variables.named.empty()) facts.gaps.emplace_back(capture::kVariablesGap);
  return facts;
}

/// For the CPU, or else for a GPU, whose source may have PTX in it.
abi::Answer compile(const Unit& unit, const capture::Recipe::Surroundings& surroundings, bool is_whole) {
  std::error_code ignored;
  std::filesystem::current_path(surroundings.folder, ignored);
  abi::CompileJob job{.source = unit.text,
                      .options = replay::portable_options(unit.options),
                      .output = is_whole ? abi::ProgramKind::executable : abi::ProgramKind::object,
                      .file = std::string(unit.form == Unit::Form::source ? kSourceAsFile : "")};
  for (const auto& [name, text] : surroundings.headers) job.headers.push_back({name, text});
  abi::Answer answer;
  for (const abi::TargetInfo* target : {&abi::best_cpu_target(), abi::best_target(abi::DeviceKind::gpu, UINT32_MAX)}) {
    job.target = compile::claro_target(std::string(target->name));
    answer = abi::ask_compiler(job);
    if (answer.succeeded || !answer.interface.empty()) break;
  }
  return answer;
}

std::string with_usual_name(std::string source) {
  for (size_t at = 0; (at = source.find(kSourceAsFile, at)) != std::string::npos;)
    source.replace(at, kSourceAsFile.size(), kSourceName);
  return source;
}

/// Whether a line starts with an #include.
bool has_include(std::string_view source) {
  for (size_t at = 0; (at = source.find("include", at + 1)) != std::string_view::npos;)
    if (const size_t before = source.find_last_not_of(" \t", at - 1); before < at && source[before] == '#') return true;
  return false;
}

}  // namespace

capture::ProgramFacts read_program(const capture::Recipe& recipe) {
  capture::ProgramFacts facts{recipe.program};
  for (uint32_t index = 0; index < facts.program.units.size(); ++index) {
    Unit& unit = facts.program.units[index];
    if (unit.form == Unit::Form::binary) continue;
    const abi::Answer answer = compile(unit, recipe.surroundings[index], !recipe.program.link_options);
    const std::optional<abi::Interface> interface = decode<abi::Interface>(answer.interface);
    const size_t first = facts.kernels.size();
    if (interface)
      for (const abi::KernelSignature& kernel : interface->kernels)
        facts.kernels.push_back(describe(kernel, *interface));
    else
      for (const abi::KernelInfo& kernel : answer.info.kernels) facts.kernels.push_back(describe(kernel, answer.info));
    for (KernelFacts& kernel : std::span(facts.kernels).subspan(first)) {
      kernel.traits.unit = index;
      const auto info = std::ranges::find(answer.info.kernels, kernel.name, &abi::KernelInfo::name);
      kernel.traits.observes_groups = info == answer.info.kernels.end() || info->observes_groups;
      // What it calls in other units is not among its operations.
      if (facts.program.units.size() > 1) kernel.traits.operations.reset(), kernel.may_follow_pointers = true;
    }
    if (unit.form != Unit::Form::source) continue;
    if ((interface ? interface->whole_source : unit.text).find("__has_include") != std::string::npos)
      facts.gaps.emplace_back("which files exist, which the source asks with __has_include");
    if (!has_include(unit.text)) continue;
    if (interface)
      unit.text = with_usual_name(interface->whole_source);
    else
      facts.gaps.emplace_back("the files that the source includes, since Claro's compiler cannot read it");
  }
  return facts;
}

}  // namespace claro::cli::capturing
