#pragma once

// Images, samplers, pipes, queues and events, in the types that Clang gives them.

#include <llvm/IR/DerivedTypes.h>

#include <string>

#include "compiler/spirv/instruction.h"

namespace claro::compiler::spirv {

enum class Handle : uint8_t { image, sampler, pipe, queue, event, device_event, reservation };

struct ImageType {
  spv::Dim dimensions;
  bool is_depth, is_array;
  spv::AccessQualifier access;

  /// The coordinates of a texel, the layer among them.
  [[nodiscard]] unsigned rank() const;
  /// "image2d_array"
  [[nodiscard]] std::string name() const;
};

/// Not for an image or a pipe.
llvm::TargetExtType* handle_type(llvm::LLVMContext& context, Handle kind);
llvm::TargetExtType* pipe_type(llvm::LLVMContext& context, spv::AccessQualifier access);
/// Fails if OpenCL has no such images.
llvm::TargetExtType* image_type(llvm::LLVMContext& context, const ImageType& image);

bool is_handle(const llvm::Type& type, Handle kind);
ImageType describe_image(const llvm::Type& image);
/// Of an image or a pipe.
spv::AccessQualifier access_of(const llvm::Type& type);

/// "image2d_t", as in OpenCL C.
std::string source_name_of(const llvm::TargetExtType& type);
/// "ocl_image2d_ro", as in Clang's symbols.
std::string mangled_name_of(const llvm::TargetExtType& type);

}  // namespace claro::compiler::spirv
