#include "compiler/spirv/handle_types.h"

namespace claro::compiler::spirv {
namespace {

using llvm::TargetExtType;
using spv::Dim;

struct Names {
  llvm::StringLiteral in_llvm, in_source, mangled;
};

/// In the order of Handle.
constexpr Names kNames[] = {{"spirv.Image", "", ""},
                            {"spirv.Sampler", "sampler_t", "ocl_sampler"},
                            {"spirv.Pipe", "pipe", "ocl_pipe"},
                            {"spirv.Queue", "queue_t", "ocl_queue"},
                            {"spirv.Event", "event_t", "ocl_event"},
                            {"spirv.DeviceEvent", "clk_event_t", "ocl_clkevent"},
                            {"spirv.ReserveId", "reserve_id_t", "ocl_reserveid"}};

const Names& names_of(Handle kind) { return kNames[static_cast<size_t>(kind)]; }
const Names& names_of(const TargetExtType& type) { return *std::ranges::find(kNames, type.getName(), &Names::in_llvm); }

unsigned checked(spv::AccessQualifier access) {
  if (access > spv::AccessQualifier::ReadWrite) fail("its access qualifier is unknown");
  return static_cast<unsigned>(access);
}

}  // namespace

unsigned ImageType::rank() const {
  return (dimensions == Dim::Dim3D ? 3 : dimensions == Dim::Dim2D ? 2 : 1) + (is_array ? 1 : 0);
}

std::string ImageType::name() const {
  return cat("image", rank() - (is_array ? 1 : 0), 'd', dimensions == Dim::Buffer ? "_buffer" : "",
             is_array ? "_array" : "", is_depth ? "_depth" : "");
}

TargetExtType* handle_type(llvm::LLVMContext& context, Handle kind) {
  return TargetExtType::get(context, names_of(kind).in_llvm);
}

TargetExtType* pipe_type(llvm::LLVMContext& context, spv::AccessQualifier access) {
  return TargetExtType::get(context, names_of(Handle::pipe).in_llvm, {}, {checked(access)});
}

TargetExtType* image_type(llvm::LLVMContext& context, const ImageType& image) {
  const Dim dimensions = image.dimensions;
  const bool exists = dimensions == Dim::Dim2D || (dimensions == Dim::Dim1D && !image.is_depth) ||
                      ((dimensions == Dim::Dim3D || dimensions == Dim::Buffer) && !image.is_depth && !image.is_array);
  if (!exists) fail("OpenCL has no images of this shape");
  return TargetExtType::get(
      context, names_of(Handle::image).in_llvm, {llvm::Type::getVoidTy(context)},
      {static_cast<unsigned>(dimensions), image.is_depth, image.is_array, 0, 0, 0, checked(image.access)});
}

bool is_handle(const llvm::Type& type, Handle kind) {
  return type.isTargetExtTy() && type.getTargetExtName() == names_of(kind).in_llvm;
}

ImageType describe_image(const llvm::Type& image) {
  const llvm::ArrayRef<unsigned> numbers = llvm::cast<TargetExtType>(image).int_params();
  return {static_cast<Dim>(numbers[0]), numbers[1] != 0, numbers[2] != 0, access_of(image)};
}

spv::AccessQualifier access_of(const llvm::Type& type) {
  return static_cast<spv::AccessQualifier>(llvm::cast<TargetExtType>(type).int_params().back());
}

std::string source_name_of(const TargetExtType& type) {
  return is_handle(type, Handle::image) ? describe_image(type).name() + "_t" : names_of(type).in_source.str();
}

std::string mangled_name_of(const TargetExtType& type) {
  if (!is_handle(type, Handle::image)) return names_of(type).mangled.str();
  constexpr const char* kAccess[] = {"_ro", "_wo", "_rw"};
  return cat("ocl_", describe_image(type).name(), kAccess[static_cast<size_t>(access_of(type))]);
}

}  // namespace claro::compiler::spirv
