#include "compiler/command_line.h"

#include <getopt.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PassTimingInfo.h>
#include <llvm/Pass.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>

#include <bit>
#include <stdexcept>

#include "abi/cpu_kernel.h"
#include "abi/gpu_kernel.h"
#include "abi/targets.h"
#include "compiler/frontend/bitcode.h"
#include "compiler/jobs.h"
#include "compiler/lowering/isolate_kernel.h"
#include "support/settings.h"
#include "support/text.h"

namespace claro::compiler {
namespace {

constexpr const char* kUsage = R"(usage: claro-compiler FILE.cl [FLAG...] [-- BUILD-OPTION...]
Builds FILE.cl, makes native code, and prints the build log and the remarks, or for a GPU the PTX.
  --kernel NAME    only this kernel
  --target NAME    x86-64, x86-64-v2, x86-64-v3 (the default), x86-64-v4, or sm_70 to sm_90
  --feature NAME   offer this extension or optional feature, besides double precision and 32-bit atomics
  --width N        at most N work-items per vector; 1 is scalar code
  --plan LIST      as CLARO_CPU_PLAN
  --flat           lanes over the flattened local id
  --partial        the last vector may be partly empty
  --large          buffers may exceed 2 GiB
  --overlap        buffers may overlap
  --check LEVEL    with the checks of `claro run`: memory or races
  --axis N         lanes along dimension N
  --packed X,Y,Z   vectors span groups of this size
  --local X,Y,Z    for this local size, and on a GPU for separate buffers
  --global X,Y,Z   on a GPU: and to this global size
  --argument I,N   on a GPU: and to this value of integer argument I
  --loads N        on a GPU: for so few work-items that each should have N loads under way
  --print WHAT     instead of remarks: 'portable' or 'isolated' IR, or the raw native 'image'
  --llvm FLAG      pass a flag to LLVM, such as -print-after-all or -time-passes
)";

constexpr int kFailed = 1, kWrongUsage = 2;

struct Request {
  abi::CompileJob build{.target = {"x86-64-v3",
                                   {"cl_khr_fp64", "__opencl_c_fp64", "cl_khr_byte_addressable_store",
                                    "cl_khr_global_int32_base_atomics", "cl_khr_global_int32_extended_atomics",
                                    "cl_khr_local_int32_base_atomics", "cl_khr_local_int32_extended_atomics"}}};
  std::string file, kernel, print;
  abi::CpuVariant variant;
  abi::GpuVariant gpu_variant;
  std::vector<const char*> llvm_flags{"claro-compiler"};
};

constexpr option kFlags[] = {
    {"kernel", required_argument, nullptr, 'k'},  {"target", required_argument, nullptr, 't'},
    {"feature", required_argument, nullptr, 'e'}, {"width", required_argument, nullptr, 'w'},
    {"flat", no_argument, nullptr, 'f'},          {"partial", no_argument, nullptr, 'p'},
    {"large", no_argument, nullptr, 'l'},         {"overlap", no_argument, nullptr, 'v'},
    {"axis", required_argument, nullptr, 'x'},    {"packed", required_argument, nullptr, 'P'},
    {"print", required_argument, nullptr, 'o'},   {"local", required_argument, nullptr, 'L'},
    {"global", required_argument, nullptr, 'G'},  {"argument", required_argument, nullptr, 'A'},
    {"loads", required_argument, nullptr, 'F'},   {"llvm", required_argument, nullptr, 'm'},
    {"check", required_argument, nullptr, 'c'},   {"plan", required_argument, nullptr, 'n'},
    {"help", no_argument, nullptr, 'h'},          {}};

/// What getopt returns for a word that is no flag.
constexpr int kOperand = 1;

template <size_t Count>
bool parse_numbers(llvm::StringRef text, std::array<uint32_t, Count>& numbers) {
  for (uint32_t& number : numbers) {
    if (text.consumeInteger(10, number)) return false;
    text.consume_front(",");
  }
  return text.empty();
}

bool apply_flag(int flag, const char* value, Request& request) {
  abi::CpuVariant& variant = request.variant;
  switch (flag) {
    case kOperand:
      return std::exchange(request.file, value).empty();
    case 'k':
      request.kernel = value;
      return true;
    case 't':
      request.build.target.name = value;
      return true;
    case 'e':
      request.build.target.features.emplace_back(value);
      return true;
    case 'w':
      return !llvm::StringRef(value).getAsInteger(10, variant.max_width) && std::has_single_bit(variant.max_width) &&
             variant.max_width <= abi::kMaxVectorWidth;
    case 'n':
      variant.plan = abi::CpuPlan::parse(value).value_or(abi::CpuPlan());
      variant.axis = variant.plan.axis.value_or(variant.axis);
      return variant.plan != abi::CpuPlan();
    case 'f':
      variant.lanes = abi::Lanes::flat;
      return true;
    case 'p':
      variant.partial_vectors = true;
      return true;
    case 'l':
      variant.large_buffers = true;
      return true;
    case 'v':
      variant.overlapping_buffers = true;
      return true;
    case 'c':
      request.build.for_checks = true;
      variant.checks = abi::Checks::all;
      return llvm::is_contained(settings::kCheckLevels, value);
    case 'x':
      return !llvm::StringRef(value).getAsInteger(10, variant.axis) && variant.axis < 3;
    case 'P':
      variant.packs_groups = true;
      [[fallthrough]];
    case 'L':
      request.gpu_variant.has_separate_buffers = true;
      return parse_numbers(value, variant.group_size) && !llvm::is_contained(variant.group_size, 0U) &&
             parse_numbers(value, request.gpu_variant.local_size);
    case 'G':
      request.gpu_variant.is_whole = true;
      return parse_numbers(value, request.gpu_variant.global_size) && request.gpu_variant.local_size[0] != 0;
    case 'A': {
      std::array<uint32_t, 2> pair{};
      if (!parse_numbers(value, pair)) return false;
      request.gpu_variant.constants.push_back({pair[0], pair[1]});
      return true;
    }
    case 'F':
      return !llvm::StringRef(value).getAsInteger(10, request.gpu_variant.loads_in_flight);
    case 'o':
      request.print = value;
      return llvm::is_contained({"portable", "isolated", "image"}, request.print);
    case 'm':
      request.llvm_flags.push_back(value);
      return true;
    default:
      return false;
  }
}

std::optional<Request> parse_request(int argc, char** argv) {
  Request request;
  for (int flag = 0; (flag = getopt_long(argc, argv, "-", kFlags, nullptr)) != -1;)
    if (!apply_flag(flag, optarg, request)) return std::nullopt;
  request.build.options = join(std::span(argv + optind, argv + argc), " ");
  if (request.file.empty()) return std::nullopt;
  return request;
}

/// Prints the program, or one kernel of it as a back end gets it.
void print_ir(const Bytes& bitcode, const std::string& kernel) {
  llvm::LLVMContext context;
  const std::unique_ptr<llvm::Module> module = read_bitcode_lazily(bitcode, context);
  if (!kernel.empty()) isolate_kernel(*module, kernel);
  llvm::cantFail(module->materializeAll());
  llvm::outs() << *module;
}

bool print_native(const Request& request, const Bytes& bitcode, const std::string& kernel) {
  const std::string& target = request.build.target.name;
  if (abi::target_named(target).kind == abi::DeviceKind::gpu) {
    const abi::Answer answer =
        run_with_remarks({bitcode, {target, kernel, encode(request.gpu_variant)}, abi::Listing::assembly});
    llvm::outs() << answer.log << answer.listing;
    return answer.succeeded;
  }
  const abi::Answer answer = run_with_remarks({bitcode, {target, kernel, encode(request.variant)}});
  const bool wants_image = answer.succeeded && request.print == "image";
  llvm::outs() << (wants_image ? decode<abi::CpuCode>(answer.code.front().code)->image : answer.log);
  return answer.succeeded;
}

bool compile(Request& request) {
  const auto file = llvm::MemoryBuffer::getFileOrSTDIN(request.file);
  if (!file) throw std::runtime_error(cat("cannot read ", request.file, ": ", file.getError().message()));
  request.build.source = (*file)->getBuffer();
  llvm::LLVMContext context;
  const abi::Answer built = run_job({request.build}, context);
  (request.print.empty() ? llvm::outs() : llvm::errs()) << built.log;
  if (!built.succeeded) return false;
  if (request.print == "portable") {
    print_ir(built.bitcode, "");
    return true;
  }

  std::vector<std::string> kernels;
  kernels.reserve(built.info.kernels.size());
  for (const abi::KernelInfo& kernel : built.info.kernels) kernels.push_back(kernel.name);
  if (!request.kernel.empty()) kernels = {request.kernel};
  bool succeeded = true;
  for (const std::string& kernel : kernels) {
    if (request.print == "isolated")
      print_ir(built.bitcode, kernel);
    else
      succeeded &= print_native(request, built.bitcode, kernel);
  }
  return succeeded;
}

}  // namespace

int run_command_line(int argc, char** argv) {
  std::optional<Request> request = parse_request(argc, argv);
  if (!request) {
    llvm::errs() << kUsage;
    return kWrongUsage;
  }
  llvm::cl::ParseCommandLineOptions(static_cast<int>(request->llvm_flags.size()), request->llvm_flags.data());
  try {
    const bool succeeded = compile(*request);
    if (llvm::TimePassesIsEnabled) llvm::reportAndResetTimings();
    return succeeded ? 0 : kFailed;
  } catch (const std::runtime_error& error) {
    llvm::errs() << "error: " << error.what() << '\n';
    return kFailed;
  }
}

}  // namespace claro::compiler
