#include "compiler/frontend/source_files.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/VirtualFileSystem.h>

#include "support/text.h"

namespace claro::compiler {
namespace {

/// Clang's own definitions cast an integer to an opaque type, which is not valid IR. The built-in library has these.
constexpr std::string_view kNullObjects = R"(
#ifdef __cplusplus
extern "C" {
#endif
#ifdef __opencl_c_pipes
reserve_id_t __null_reserve_id(void);
#undef CLK_NULL_RESERVE_ID
#define CLK_NULL_RESERVE_ID __null_reserve_id()
#endif
#ifdef __opencl_c_device_enqueue
clk_event_t __null_event(void);
queue_t __null_queue(void);
#undef CLK_NULL_EVENT
#undef CLK_NULL_QUEUE
#define CLK_NULL_EVENT __null_event()
#define CLK_NULL_QUEUE __null_queue()
#endif
#ifdef __cplusplus
}
#endif
)";

/// Clang's NAN has the same bits but is no constant expression, and its hint of alignment has the type `bool` in
/// OpenCL.
constexpr std::string_view kCorrectedMacros = R"(
#undef NAN
#define NAN (__builtin_nanf("0x3fffff"))
#define __builtin_assume_aligned(pointer, ...) ((void)(__VA_ARGS__), (pointer))
)";

/// The parts of the sub-group extensions that Clang declares only from OpenCL C 2.0 on.
constexpr std::string_view kEarlySubGroups = R"(
#if !defined(__cplusplus) && __OPENCL_C_VERSION__ < 200 && defined(__opencl_subgroup_builtins)
uint __attribute__((overloadable)) get_enqueued_num_sub_groups(void);
#ifdef cl_khr_subgroups
typedef enum memory_scope {
  memory_scope_work_item = __OPENCL_MEMORY_SCOPE_WORK_ITEM,
  memory_scope_sub_group = __OPENCL_MEMORY_SCOPE_SUB_GROUP,
  memory_scope_work_group = __OPENCL_MEMORY_SCOPE_WORK_GROUP,
  memory_scope_device = __OPENCL_MEMORY_SCOPE_DEVICE,
  memory_scope_all_svm_devices = __OPENCL_MEMORY_SCOPE_ALL_SVM_DEVICES
} memory_scope;
void __attribute__((overloadable, convergent)) sub_group_barrier(cl_mem_fence_flags, memory_scope);
#endif
#endif
)";

/// Clang's table of built-ins lacks these.
constexpr std::string_view kIntelSubGroups = R"(
#ifdef cl_intel_subgroups
#define __BUILTIN __attribute__((overloadable, convergent))
#define __SHUFFLES(T)                                \
  __BUILTIN T intel_sub_group_shuffle(T, uint);      \
  __BUILTIN T intel_sub_group_shuffle_xor(T, uint);  \
  __BUILTIN T intel_sub_group_shuffle_up(T, T, uint); \
  __BUILTIN T intel_sub_group_shuffle_down(T, T, uint);
#define __WIDTHS(T) __SHUFFLES(T) __SHUFFLES(T##2) __SHUFFLES(T##3) __SHUFFLES(T##4) __SHUFFLES(T##8) __SHUFFLES(T##16)
#define __BLOCKS(N)                                                      \
  __BUILTIN uint##N intel_sub_group_block_read##N(const __global uint*); \
  __BUILTIN void intel_sub_group_block_write##N(__global uint*, uint##N);
#define __IMAGE_BLOCKS(N, Read, Write)                                   \
  __BUILTIN uint##N intel_sub_group_block_read##N(Read image2d_t, int2); \
  __BUILTIN void intel_sub_group_block_write##N(Write image2d_t, int2, uint##N);
#define __IMAGES(R, W) __IMAGE_BLOCKS(, R, W) __IMAGE_BLOCKS(2, R, W) __IMAGE_BLOCKS(4, R, W) __IMAGE_BLOCKS(8, R, W)
__WIDTHS(int) __WIDTHS(uint) __WIDTHS(float) __SHUFFLES(long) __SHUFFLES(ulong)
__BLOCKS() __BLOCKS(2) __BLOCKS(4) __BLOCKS(8)
#ifdef cl_khr_fp64
__WIDTHS(double)
#endif
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
__WIDTHS(half)
#pragma OPENCL EXTENSION cl_khr_fp16 : disable
#endif
#ifdef __IMAGE_SUPPORT__
__IMAGES(__read_only, __write_only)
#endif
#ifdef __opencl_c_read_write_images
__IMAGES(__read_write, __read_write)
#endif
#undef __BUILTIN
#undef __SHUFFLES
#undef __WIDTHS
#undef __BLOCKS
#undef __IMAGE_BLOCKS
#undef __IMAGES
#endif
)";

/// Their declarations would add a quarter to the time of a small build.
bool may_call_intels(const abi::CompileJob& job) {
  const llvm::StringRef source = job.source, options = job.options;
  return !job.file.empty() || source.contains("intel") || source.contains("include") || options.contains("intel");
}

namespace vfs = llvm::vfs;
using llvm::ErrorOr;
using llvm::MemoryBuffer;
using llvm::Twine;

constexpr llvm::StringLiteral kBaseHeader = "#pragma clang system_header\n"
#include "opencl_c_base.inc"
    ;

/// A file that has been read already, so that Clang sees the very bytes that were hashed.
class LoadedFile : public vfs::File {
 public:
  LoadedFile(const vfs::Status& status, std::unique_ptr<MemoryBuffer> contents)
      : status_(vfs::Status::copyWithNewSize(status, contents->getBufferSize())), contents_(std::move(contents)) {}

  ErrorOr<vfs::Status> status() override { return status_; }
  ErrorOr<std::unique_ptr<MemoryBuffer>> getBuffer(const Twine& name, int64_t, bool, bool) override {
    return MemoryBuffer::getMemBufferCopy(contents_->getBuffer(), name);
  }
  std::error_code close() override { return {}; }

 private:
  vfs::Status status_;
  std::unique_ptr<MemoryBuffer> contents_;
};

/// The real files. Paths are recorded as they were asked for, so a relative one follows the working directory.
class TrackedFiles : public vfs::ProxyFileSystem {
 public:
  explicit TrackedFiles(abi::Answer& answer) : ProxyFileSystem(vfs::getRealFileSystem()), answer_(answer) {}

  /// Clang asks this of folders, and does not look into one that is missing. A missing folder passes for an empty one
  /// here, so that the files that might appear in it are looked for and recorded.
  ErrorOr<vfs::Status> status(const Twine& path) override {
    ErrorOr<vfs::Status> found = ProxyFileSystem::status(path);
    if (found && found->isDirectory()) return found;
    if (const ErrorOr<std::unique_ptr<vfs::File>> file = openFileForRead(path)) return (*file)->status();
    return vfs::Status(path, vfs::getNextVirtualUniqueID(), {}, 0, 0, 0, llvm::sys::fs::file_type::directory_file,
                       llvm::sys::fs::all_read);
  }

  ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const Twine& path) override {
    const ErrorOr<vfs::Status> found = ProxyFileSystem::status(path);
    if (!found) return failure(path, found.getError());
    // Reading a pipe or a device might never end.
    if (!found->isRegularFile())
      return failure(path,
                     make_error_code(found->isDirectory() ? std::errc::is_a_directory : std::errc::not_supported));
    auto contents = getUnderlyingFS().getBufferForFile(path, -1, /*RequiresNullTerminator=*/false, /*IsVolatile=*/true);
    if (!contents) return failure(path, contents.getError());
    record(path, digest_of((*contents)->getBuffer()));
    return std::make_unique<LoadedFile>(*found, std::move(*contents));
  }

  /// The job's own files need a place even if the working directory has been deleted.
  ErrorOr<std::string> getCurrentWorkingDirectory() const override {
    const ErrorOr<std::string> folder = ProxyFileSystem::getCurrentWorkingDirectory();
    return folder ? *folder : "/";
  }

 private:
  std::error_code failure(const Twine& path, std::error_code error) {
    if (error == std::errc::no_such_file_or_directory || error == std::errc::not_a_directory)
      record(path, std::nullopt);
    else
      answer_.cacheable = false;
    return error;
  }

  void record(const Twine& path, std::optional<Digest> contents) {
    if (recorded_.insert(path.str()).second) answer_.dependencies.push_back({path.str(), contents});
  }

  abi::Answer& answer_;
  llvm::StringSet<> recorded_;
};

}  // namespace

llvm::IntrusiveRefCntPtr<vfs::FileSystem> source_files(const abi::CompileJob& job, abi::Answer& answer) {
  const auto files = llvm::makeIntrusiveRefCnt<vfs::OverlayFileSystem>(llvm::makeIntrusiveRefCnt<TrackedFiles>(answer));
  const auto memory = llvm::makeIntrusiveRefCnt<vfs::InMemoryFileSystem>();
  files->pushOverlay(memory);
  const auto add = [&](llvm::StringRef name, llvm::StringRef text) {
    memory->addFile(name, 0, MemoryBuffer::getMemBuffer(text, name));
  };
  static const std::string base_header = cat(kBaseHeader, kNullObjects, kCorrectedMacros, kEarlySubGroups);
  static const std::string with_intels = cat(base_header, kIntelSubGroups);
  add(kBaseHeaderName, may_call_intels(job) ? with_intels : base_header);
  add(kSourceName, job.source);
  // Of two headers with one name the first stays, as the specification asks.
  for (const abi::Header& header : job.headers)
    if (!header.name.empty()) add(header.name, header.text);
  return files;
}

}  // namespace claro::compiler
