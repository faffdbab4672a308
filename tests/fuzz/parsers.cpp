#include "fuzz/parsers.h"

#include <zlib.h>

#include <claro/selector.hpp>
#include <sstream>

#include "abi/build_options.h"
#include "abi/cpu_kernel.h"
#include "abi/printf_buffer.h"
#include "abi/printf_format.h"
#include "abi/program_binary.h"
#include "capture/archive/archive.h"
#include "capture/archive/manifest.h"
#include "capture/archive/validation.h"
#include "capture/archive/zip.h"
#include "cli/replay/views.h"
#include "cli/report/formats.h"
#include "common/environment.h"
#include "runtime/cache.h"
#include "support/arithmetic.h"
#include "support/checksum.h"
#include "support/files.h"
#include "support/text.h"
#include "trace/json_reader.h"

namespace claro::test {
namespace {

constexpr std::string_view kCompiler = "compiler";

void require(bool holds, const char* property) {
  if (!holds) throw std::logic_error(property);
}

const ScratchFolder& scratch() {
  static const ScratchFolder folder;
  return folder;
}

/// A new file each time: some file systems flush one that is rewritten.
std::string file_with(const std::string& name, std::string_view contents) {
  std::filesystem::remove(scratch().path() / name);
  return scratch().write(name, contents);
}

abi::Answer sample_answer() {
  const abi::KernelInfo kernel{.name = "k", .arguments = {{.name = "out", .type_name = "int*", .size = 8}}};
  const abi::CpuCode code{.image = "code", .imports = {{"memcpy", 0}}, .rebases = {8}};
  return {.succeeded = true,
          .log = "a warning",
          .bitcode = "BC",
          .info = {{kernel}, {16, {{0, "abc"}}, {{8, 0}}}, {kernel}},
          .code = {{{"x86-64", "k", encode(abi::CpuVariant{}), {{{0, 1}}, {{1, 2}}}}, encode(code)}},
          .dependencies = {{"a.h", digest_of("a")}, {"b.h"}}};
}

template <class T>
bool decodes_faithfully(std::string_view bytes) {
  const std::optional<T> value = decode<T>(bytes);
  require(!value || encode(*value) == bytes, "what is decoded encodes to the same bytes");
  return value.has_value();
}

/// The magic and the version.
constexpr size_t kBinaryHeadBytes = 12;

/// The input is a binary without its checksum, so that mutations get past that.
bool check_binary(std::string_view input) {
  const auto read = [](std::string_view bytes) { return abi::read_program_binary(bytes, kCompiler); };
  require(std::holds_alternative<abi::BinaryFault>(read(input)), "a binary needs its checksum");
  if (input.size() < kBinaryHeadBytes) return false;
  const auto opened = read(Bytes(input.substr(0, kBinaryHeadBytes)) + with_checksum(input.substr(kBinaryHeadBytes)));
  const auto* binary = std::get_if<abi::ProgramBinary>(&opened);
  if (!binary) return false;
  const Bytes written = abi::write_program_binary(*binary, kCompiler);
  require(abi::write_program_binary(std::get<abi::ProgramBinary>(read(written)), kCompiler) == written,
          "a binary survives a round trip");
  if (binary->derived)
    for (const abi::NativeCode& native : binary->derived->code) decodes_faithfully<abi::CpuCode>(native.code);
  return true;
}

Bytes binary_seed(std::string_view compiler) {
  const abi::Answer answer = sample_answer();
  return abi::write_program_binary({abi::ProgramKind::executable, "-w", "BC", {{answer.info, answer.code}}}, compiler)
      .erase(kBinaryHeadBytes, sizeof(Digest));
}

/// The input is an entry without its checksum.
bool check_cache_entry(std::string_view input) {
  const runtime::Cache cache(scratch().path(), kMiB);
  const Digest key = digest_of("key");
  const auto load = [&](std::string_view entry) {
    file_with(key.hex() + ".claro", entry);
    return cache.load(key);
  };
  require(!load(input), "an entry needs its checksum");
  const std::optional<Bytes> contents = load(with_checksum(input));
  require(!contents || encode(key) + *contents == input, "an entry answers only to its own key");
  return contents && decodes_faithfully<abi::Answer>(*contents);
}

bool check_options(std::string_view input) {
  const auto parse = [&](abi::OptionsFor call) {
    const auto parsed = abi::parse_build_options(input, call);
    const auto* bad = std::get_if<abi::BadOption>(&parsed);
    require(!bad || (!bad->option.empty() && !bad->problem.empty()), "a refusal names the option and the problem");
    if (bad) return false;
    const auto& options = std::get<abi::BuildOptions>(parsed);
    require(call == abi::OptionsFor::link ? options.macros.empty() : !options.create_library,
            "a call keeps to its set");
    for (const std::string& flag : options.language_flags)
      require(flag == "-w" || flag == "-fwrapv" || flag.starts_with("-ffp-contract=") || flag.starts_with("-cl-") ||
                  flag.starts_with("-U") || (flag.starts_with("-W") && flag.find(',') == std::string::npos),
              "Clang is given only flags about the language");
    return true;
  };
  const bool builds = parse(abi::OptionsFor::build);
  require(parse(abi::OptionsFor::compile) == builds, "compiling takes the options that building does");
  return parse(abi::OptionsFor::link) || builds;
}

bool check_printf_format(std::string_view input) {
  std::string_view rest = input;
  bool converts = false;
  for (const auto& [text, conversion] : abi::parse_printf_format(input)) {
    if (rest.starts_with("%%")) rest.remove_prefix(1);
    require(!text.empty() && rest.starts_with(text), "the pieces spell the format");
    rest.remove_prefix(text.size());
    require(!conversion || (text.back() == conversion->specifier && text.back() != 'n' && conversion->width >= 0 &&
                            conversion->precision.value_or(0) >= 0),
            "a conversion is safe to pass to the C library");
    converts |= conversion.has_value();
  }
  require(rest.empty(), "the pieces spell the whole format");
  return converts;
}

bool check_printf_buffer(std::string_view input) {
  const auto print = [](std::string_view bytes) {
    std::string text;
    abi::format_printf_buffer(std::as_bytes(std::span(bytes)), [&](std::string_view piece) { text += piece; });
    return text;
  };
  const std::string whole = print(input);
  require(whole.starts_with(print(input.substr(0, input.size() * 3 / 4))), "a cut loses only the later records");
  return !whole.empty();
}

Bytes printf_seed() {
  using enum abi::PrintfOperand::Kind;
  const auto string = [](const Bytes& characters) {
    return encode(text, uint16_t{8}, static_cast<uint32_t>(characters.size())) + characters +
           Bytes(-characters.size() % abi::kPrintfWord, '\0');
  };
  const auto record = [](const Bytes& body) { return encode(abi::kPrintfWord + body.size()) + body; };
  const Bytes records = record(string("%-8.2s|%+#012.3v2hhx\n") + string("word") +
                               encode(integer, uint16_t{8}, uint32_t{2}, uint64_t{1}, uint64_t{255})) +
                        record(string("%999.999f %p %%") + encode(floating, uint16_t{64}, uint32_t{1}, 1e300) +
                               encode(integer, uint16_t{64}, uint32_t{1}, uint64_t{4096}));
  return encode(records.size(), records.size()) + records;
}

bool check_selector(std::string_view input) {
  static const std::vector<DeviceFacts> all{
      {nullptr, nullptr, 0, 0, "Portable", "Some CPU", "AMD", CL_DEVICE_TYPE_CPU, 2},
      {nullptr, nullptr, 1, 0, "Claro", "H100", "NVIDIA", CL_DEVICE_TYPE_GPU, 132},
      {nullptr, nullptr, 1, 1, "Claro", "", "\xc3\x9c", CL_DEVICE_TYPE_ACCELERATOR, 8}};
  const std::vector<DeviceFacts> chosen = select_devices(input, all);
  require(std::ranges::is_sorted(chosen, is_better), "the best comes first");
  require(select_devices(lower_case(input), all).size() == chosen.size(), "case does not matter");
  for (const DeviceFacts& facts : chosen)
    require(select_devices(facts.position(), all).size() == 1, "a position names one device");
  return !chosen.empty();
}

/// Whatever loads is also reported in every format.
bool check_trace(std::string_view input) {
  using namespace cli::report;
  trace::JsonWriter once, twice;
  twice.text(trace::from_json<std::string>(once.text(input).view()));
  require(trace::from_json<std::string>(twice.view()) == trace::from_json<std::string>(once.view()),
          "text survives a round trip");

  const std::string file = file_with("trace.json", input);
  std::optional<Timeline> timeline;
  try {
    timeline.emplace(load({file}, /*keep_arguments=*/true));
  } catch (const std::runtime_error& error) {
    require(std::string_view(error.what()).find(file) != std::string_view::npos, "a refusal names the file");
    return false;
  }
  const Launches launches = group_launches(*timeline);
  const Summary summary = summarize(*timeline, launches);
  require(to_text(summary).find('\x1b') == std::string::npos, "a trace cannot command the terminal");
  std::ostringstream out;
  out << to_json(summary) << to_csv(summary);
  write_page(out, *timeline, launches, summary);
  write_atp(out, *timeline);
  write_occupancy(out, *timeline, launches);
  return true;
}

/// With a buffer, and an image on it if it is to be `whole`.
capture::Launch sample_launch(bool whole) {
  using capture::Argument, capture::Memory;
  const capture::ElementType pair{8, {{".a", 0, capture::Number::f32}, {".b", 4, capture::Number::u8, 3}}};
  capture::Launch launch{.kernel = "k", .program = {{{}}}, .range = {{4}}, .has_results = true};
  launch.memories = {{.bytes = 20, .has_contents = true}};
  if (!whole) return launch;
  launch.memories.push_back({Memory::Kind::image, {}, 16, 0, 0, {{1, 2, CL_FLOAT, 4, {2, 2, 1}}}, true});
  launch.arguments = {{.kind = Argument::Kind::memory, .type = pair}, {.kind = Argument::Kind::memory, .memory = 1}};
  return launch;
}

std::string capture_seed() {
  const std::string contents = file_with("contents", std::string(20, 'x')), file = scratch().path() / "seed";
  capture::write_archive(file, sample_launch(/*whole=*/false), {contents, contents});
  return read_file(file).value_or("");
}

std::string manifest_seed() {
  std::string text = capture::write_manifest(sample_launch(/*whole=*/true));
  std::erase_if(text, [](char letter) { return letter == ' ' || letter == '\n'; });
  return text;
}

/// Makes the checksum at the end right, or no mutation would get past it.
bool check_capture(std::string_view input) {
  constexpr size_t kDigits = 8;
  const std::string_view start = input.substr(0, input.size() - std::min(input.size(), kDigits));
  const uint64_t sum = crc32(0, reinterpret_cast<const Bytef*>(start.data()), start.size());
  const std::string file = file_with("capture", cat(start, hex(sum | uint64_t{1} << 32).substr(3)));
  const capture::SnapshotPaths snapshots{file_with("before", ""), file_with("after", "")};
  capture::Launch launch;
  try {
    launch = capture::read_archive(file, snapshots);
  } catch (const std::runtime_error& error) {
    require(std::string_view(error.what()).starts_with(file), "a refusal names the file");
    return false;
  }
  require(std::filesystem::file_size(snapshots.before) == start_in_snapshot(launch, launch.memories.size()),
          "every memory is unpacked");
  return true;
}

bool check_manifest(std::string_view input) {
  capture::Launch launch;
  try {
    capture::require_known_version(input);
    capture::require_consistent(launch = capture::read_manifest(input));
  } catch (const capture::BadArchive&) {
    return false;
  }
  const uint64_t bytes = start_in_snapshot(launch, launch.memories.size());
  for (const cli::replay::View& view : cli::replay::views_of(launch)) {
    require(view.start <= bytes && view.bytes <= bytes - view.start, "each argument lies within the snapshot");
    cli::replay::for_each_number(view.type, std::min<uint64_t>(view.bytes, 64),
                                 [&](uint64_t at, capture::Number number) {
                                   require(view.element_at(launch, at).number == number, "each number has a name");
                                 });
  }
  require(encode(capture::read_manifest(capture::write_manifest(launch))) == encode(launch),
          "it is written as it is read");
  return true;
}

}  // namespace

const std::vector<Parser>& parsers() {
  static const std::vector<Parser> all{
      {"binary", check_binary, {binary_seed(kCompiler), binary_seed("another")}},
      {"cache", check_cache_entry, {encode(digest_of("key"), sample_answer())}},
      {"capture", check_capture, {capture_seed()}, 100},
      {"manifest", check_manifest, {manifest_seed()}, 100},
      {"options",
       check_options,
       {R"(-D A=1 -DB='x' -D'C(x)=x + 1' -DS=\"s\" -I "a b" -Ic\ d -UA -cl-std=CL2.0 -Wall -w)",
        "-fwrapv -ffp-contract=off -Ofast -mllvm x",
        "-create-library -enable-link-options -cl-fast-relaxed-math -cl-nv-maxrregcount=32 -cl-nv-arch sm_90"}},
      {"format", check_printf_format, {"%d%% of %-+ #012.34v16hlx and %s\n", "%99999999999.99999999999llA%v%"}},
      {"printf", check_printf_buffer, {printf_seed()}},
      {"selector", check_selector, {"best", "GPU", "claro", "1:1", "nVidia"}},
      {"trace", check_trace, {read_file(CLARO_SAMPLE_TRACE).value_or("")}}};
  return all;
}

}  // namespace claro::test
