#include "cli/replay/c_program.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <ostream>

#include "capture/transfer.h"
#include "cli/replay/option_text.h"
#include "support/text.h"
#include "trace/constants.h"

namespace claro::cli::replay {
namespace {

using capture::Argument, capture::Memory, capture::Snapshot, capture::Unit;

constexpr std::string_view kHeading = "/* One OpenCL launch, written by `claro replay --emit-c`. */\n";

constexpr std::string_view kHelpers =
#include "replay_helpers.c.inc"
    ;

/// For between double quotes. A question mark could begin a trigraph.
std::string escaped(std::string_view bytes) {
  std::string text;
  for (size_t index = 0; index < bytes.size(); ++index) {
    const auto byte = static_cast<unsigned char>(bytes[index]);
    const bool digit_follows = index + 1 < bytes.size() && bytes[index + 1] >= '0' && bytes[index + 1] <= '7';
    if (byte == '"' || byte == '\\' || (byte == '?' && index > 0 && bytes[index - 1] == '?'))
      (text += '\\') += bytes[index];
    else if (byte >= ' ' && byte <= '~')
      text += bytes[index];
    else if (byte == '\n')
      text += "\\n";
    else
      text += digit_follows ? fmt::format("\\{:03o}", byte) : fmt::format("\\{:o}", byte);
  }
  return text;
}

std::string literal(std::string_view bytes) { return cat('"', escaped(bytes), '"'); }

std::string constant(uint32_t value) {
  const std::string_view name = trace::constant_name(value);
  return name.empty() ? hex(value) : std::string(name);
}

std::string size_list(const std::vector<uint64_t>& sizes) {
  return sizes.empty() ? "NULL" : "(const size_t[])" + braced(sizes);
}

class Writer {
 public:
  Writer(std::ostream& out, const Launch& launch, const capture::SnapshotPaths& snapshots)
      : out_(out), launch_(launch), snapshots_(snapshots) {}

  void write(const Tolerance& tolerance, const capture::Device& preferred) {
    out_ << kHeading << kHelpers << '\n';
    for (size_t index = 0; index < launch_.program.units.size(); ++index) write_unit(index);
    out_ << "/* The contents of the memories follow main. */\n";
    for_each_contents([&](const std::string& name, const std::string&, uint64_t, uint64_t bytes) {
      out_ << "extern const char " << name << '[' << bytes + 1 << "];\n";
    });
    out_ << "\nint main(int argc, char** argv) {\n";
    line("open_device(argc > 1 ? argv[1] : NULL, ", literal(preferred.platform), ", ", literal(preferred.name), ");");
    write_build();
    for (size_t index = 0; index < launch_.memories.size(); ++index) write_memory(index);
    out_ << '\n';
    if (launch_.traits.enqueues) line("open_device_queue();");
    for (size_t index = 0; index < launch_.arguments.size(); ++index) write_argument(index);
    const capture::Range& range = launch_.range;
    line("CHECK(clEnqueueNDRangeKernel(queue, kernel, ", range.global.size(), ", ", size_list(range.offset), ", ",
         size_list(range.global), ", ", size_list(range.local), ", 0, NULL, NULL));");
    line("CHECK(clFinish(queue));\n");
    if (launch_.has_results)
      write_checks(tolerance);
    else
      line("puts(\"the launch has ended; there are no results to compare\");\n  return 0;");
    out_ << "}\n";
    for_each_contents(std::bind_front(&Writer::write_contents, this));
  }

 private:
  void line(const auto&... parts) { out_ << cat("  ", parts..., '\n'); }

  /// A memory that the launch left as it was has its contents once.
  [[nodiscard]] std::string expected_name(size_t index) const {
    Snapshot before = Snapshot::to_read(snapshots_.before), after = Snapshot::to_read(snapshots_.after);
    return cat(
        differ(before, after, start_in_snapshot(launch_, index), launch_.memories[index].bytes) ? "after" : "before",
        index);
  }

  void for_each_contents(const auto& visit) const {
    for (size_t index = 0; index < launch_.memories.size(); ++index) {
      if (!launch_.memories[index].has_contents) continue;
      const uint64_t start = start_in_snapshot(launch_, index), bytes = launch_.memories[index].bytes;
      visit(cat("before", index), snapshots_.before, start, bytes);
      if (launch_.has_results && expected_name(index).starts_with("after"))
        visit(cat("after", index), snapshots_.after, start, bytes);
    }
  }

  /// Zeros at the end are left to the compiler.
  void write_contents(const std::string& name, const std::string& path, uint64_t start, uint64_t bytes) {
    constexpr uint64_t kLineBytes = 32;
    Snapshot snapshot = Snapshot::to_read(path);
    uint64_t used = 0;
    capture::for_each_block(bytes, capture::kBlockBytes, [&](uint64_t offset, uint64_t size) {
      const size_t last = std::string_view(snapshot.read(start + offset, size).data(), size).find_last_not_of('\0');
      if (last != std::string_view::npos) used = offset + last + 1;
    });
    out_ << "\nconst char " << name << '[' << bytes + 1 << "] = \"\"";
    capture::for_each_block(used, capture::kBlockBytes, [&](uint64_t offset, uint64_t size) {
      const std::string_view block(snapshot.read(start + offset, size).data(), size);
      for (uint64_t at = 0; at < size; at += kLineBytes) out_ << '\n' << literal(block.substr(at, kLineBytes));
    });
    out_ << ";\n";
  }

  void write_unit(size_t index) {
    out_ << "static const char text" << index << "[] = \"\"";
    for (std::string_view rest = launch_.program.units[index].text; !rest.empty();) {
      const std::string_view first = rest.substr(0, std::min(rest.find('\n'), rest.size() - 1) + 1);
      out_ << "\n    " << literal(first);
      rest.remove_prefix(first.size());
    }
    out_ << ";\n\n";
  }

  void write_build() {
    const capture::Program& program = launch_.program;
    line("cl_program units[", program.units.size(), "];");
    for (size_t index = 0; index < program.units.size(); ++index) {
      const Unit& unit = program.units[index];
      const std::string made = cat("units[", index, ']');
      line(made, " = ", std::array{"from_source", "from_il", "from_binary"}[static_cast<size_t>(unit.form)], "(text",
           index, ", sizeof text", index, " - 1);");
      for (const auto& [id, value] : unit.constants)
        line("CHECK(clSetProgramSpecializationConstant(", made, ", ", id, ", ", value.size(), ", ", literal(value),
             "));");
      if (!program.link_options || unit.form != Unit::Form::binary)
        line(program.link_options ? "compile(" : "build(", made, ", ", literal(unit.options), ", ",
             literal(portable_options(unit.options)), ");");
    }
    const std::string built = program.link_options ? cat("link_units(units, ", program.units.size(), ", ",
                                                         literal(*program.link_options), ')')
                                                   : "units[0]";
    line("cl_kernel kernel = clCreateKernel(", built, ", ", literal(launch_.kernel), ", &status);\n  CHECK(status);\n");
  }

  void write_memory(size_t index) {
    const Memory& memory = launch_.memories[index];
    const std::string name = cat("memory", index),
                      parent = memory.parent ? cat("memory", *memory.parent, ".object") : "NULL";
    const char* flags =
        std::array{"CL_MEM_READ_WRITE", "CL_MEM_READ_ONLY", "CL_MEM_WRITE_ONLY"}[static_cast<size_t>(memory.access)];
    std::string maker = cat("buffer(", flags, ", ", memory.bytes, ')');
    if (const auto& image = memory.image) {
      const cl_image_desc shape = descriptor_of(*image);
      const std::array<uint64_t, 5> sizes{shape.image_width, shape.image_height, shape.image_depth,
                                          shape.image_array_size,
                                          image->type == CL_MEM_OBJECT_IMAGE2D ? image->row_pitch : 0};
      maker = cat("image(", flags, ", ", constant(image->channel_order), ", ", constant(image->channel_type), ", ",
                  constant(image->type), ", (const size_t[])", braced(sizes), ", ", parent, ",\n      (const size_t[])",
                  braced(image->extent), ", ", memory.bytes, ')');
    } else if (memory.parent) {
      maker = cat("sub_buffer(", parent, ", ", flags, ", ", memory.origin, ", ", memory.bytes, ')');
    } else if (memory.is_allocation()) {
      const char* usm = std::array{
          "NULL", "\"clHostMemAllocINTEL\"", "\"clDeviceMemAllocINTEL\"",
          "\"clSharedMemAllocINTEL\""}[static_cast<size_t>(memory.kind) - static_cast<size_t>(Memory::Kind::svm)];
      maker = cat("allocation(", usm, ", ", memory.bytes, ')');
    }
    line("const struct memory ", name, " = ", maker, ';');
    if (memory.has_contents) line("upload(", name, ", before", index, ");");
  }

  void write_argument(size_t index) {
    const Argument& argument = launch_.arguments[index];
    const auto set = [&](const auto&... rest) { line("CHECK(clSetKernelArg(kernel, ", index, ", ", rest..., "));"); };
    const auto& [normalized, addressing, filter] = argument.sampler;
    switch (argument.kind) {
      case Argument::Kind::value:
        if (argument.type.parts.size() == 1 && argument.value.size() == bytes_of(argument.type.parts[0].number)) {
          const Number number = argument.type.parts[0].number;
          line("/* (", name_of(number), ") ", format_number(number, read_number(number, argument.value.data())), " */");
        }
        return set(argument.value.size(), ", ", literal(argument.value));
      case Argument::Kind::local:
        return set(argument.local_bytes, ", NULL");
      case Argument::Kind::null:
        return set("sizeof(cl_mem), NULL");
      case Argument::Kind::queue:
        return set("sizeof device_queue, &device_queue");
      case Argument::Kind::sampler:
        return line("set_sampler(kernel, ", index, ", ", normalized ? "CL_TRUE" : "CL_FALSE", ", ",
                    constant(addressing), ", ", constant(filter), ");");
      case Argument::Kind::memory:
        return line("set_memory(kernel, ", index, ", memory", argument.memory, ", ", argument.offset, ");");
    }
  }

  void write_checks(const Tolerance& tolerance) {
    line("printf(\"the expected results are from %s, driver %s\\n\", ", literal(launch_.device.label()), ", ",
         literal(launch_.device.driver_version), ");");
    for (const std::string& gap : launch_.gaps) line("puts(", literal("not captured: " + gap), ");");
    line("size_t wrong = 0;");
    for (const View& view : views_of(launch_)) {
      const uint32_t memory = launch_.arguments[view.argument].memory;
      const std::string expected = expected_name(memory);
      line("download(memory", memory, ");");
      for (const capture::Part& part : view.type.parts) {
        const bool is_approximate = is_real(part.number);
        const double relative = is_approximate ? tolerance.relative_for(part.number) : 0;
        const double absolute = is_approximate       ? tolerance.absolute
                                : view.is_normalized ? tolerance.normalized_steps
                                                     : 0;
        const double of_largest = is_approximate || view.is_normalized
                                      ? std::max(tolerance.of_largest, tolerance.is_final ? 0 : relative)
                                      : 0;
        line("wrong += compare(", expected, ", (struct numbers){", literal(launch_.name_of_argument(view.argument)),
             ", ", literal(part.path), ", '",
             is_approximate                          ? 'f'
             : name_of(part.number).starts_with('u') ? 'u'
                                                     : 'i',
             "', ", bytes_of(part.number), ", ", part.count, ", ", part.offset, ", ", view.type.bytes, ", ",
             view.start - start_in_snapshot(launch_, memory), ", ", view.bytes, ", ", view.first_index, "}, ",
             fmt::format("{:.3g}, {:.3g}, {:.3g}", relative, absolute, of_largest), ");");
      }
    }
    line("if (wrong == 0) puts(\"the results are as expected\");");
    line("else printf(\"%zu of the numbers are not as expected\\n\", wrong);");
    line("return wrong != 0;");
  }

  std::ostream& out_;
  const Launch& launch_;
  const capture::SnapshotPaths& snapshots_;
};

}  // namespace

void write_c_program(std::ostream& out, const Launch& launch, const capture::SnapshotPaths& snapshots,
                     const Tolerance& tolerance, const capture::Device& preferred) {
  Writer(out, launch, snapshots).write(tolerance, preferred);
}

bool is_c_program(std::string_view start) { return start.starts_with(kHeading); }

}  // namespace claro::cli::replay
