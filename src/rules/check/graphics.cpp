// Sharing with OpenGL and EGL. Only the first handle is checked.

#include "rules/check/check.h"

namespace claro::rules {
namespace {

void check_sharing(Facts& facts) { check_feature(facts, std::span<const cl_device_id>(), Optional::graphics_sharing); }

void check_sharing(Facts& facts, Handle auto handle) {
  check_live(facts, handle);
  check_sharing(facts);
}

}  // namespace

void check_clCreateFromGLBuffer(Facts& facts, cl_context context, cl_mem_flags, cl_GLuint, cl_int*) {
  check_sharing(facts, context);
}
void check_clCreateFromGLRenderbuffer(Facts& facts, cl_context context, cl_mem_flags, cl_GLuint, cl_int*) {
  check_sharing(facts, context);
}
void check_clCreateFromGLTexture(Facts& facts, cl_context context, cl_mem_flags, cl_GLenum, cl_GLint, cl_GLuint,
                                 cl_int*) {
  check_sharing(facts, context);
}
void check_clCreateFromGLTexture2D(Facts& facts, cl_context context, cl_mem_flags, cl_GLenum, cl_GLint, cl_GLuint,
                                   cl_int*) {
  check_sharing(facts, context);
}
void check_clCreateFromGLTexture3D(Facts& facts, cl_context context, cl_mem_flags, cl_GLenum, cl_GLint, cl_GLuint,
                                   cl_int*) {
  check_sharing(facts, context);
}
void check_clCreateEventFromGLsyncKHR(Facts& facts, cl_context context, cl_GLsync, cl_int*) {
  check_sharing(facts, context);
}
void check_clGetGLObjectInfo(Facts& facts, cl_mem memory, cl_gl_object_type*, cl_GLuint*) {
  check_sharing(facts, memory);
}
void check_clGetGLTextureInfo(Facts& facts, cl_mem memory, cl_gl_texture_info, size_t, void*, size_t*) {
  check_sharing(facts, memory);
}
void check_clGetGLContextInfoKHR(Facts& facts, const cl_context_properties*, cl_gl_context_info, size_t, void*,
                                 size_t*) {
  check_sharing(facts);
}
void check_clEnqueueAcquireGLObjects(Facts& facts, cl_command_queue queue, cl_uint, const cl_mem*, cl_uint,
                                     const cl_event*, cl_event*) {
  check_sharing(facts, queue);
}
void check_clEnqueueReleaseGLObjects(Facts& facts, cl_command_queue queue, cl_uint, const cl_mem*, cl_uint,
                                     const cl_event*, cl_event*) {
  check_sharing(facts, queue);
}

void check_clCreateFromEGLImageKHR(Facts& facts, cl_context context, CLeglDisplayKHR, CLeglImageKHR, cl_mem_flags,
                                   const cl_egl_image_properties_khr*, cl_int*) {
  check_sharing(facts, context);
}
void check_clCreateEventFromEGLSyncKHR(Facts& facts, cl_context context, CLeglSyncKHR, CLeglDisplayKHR, cl_int*) {
  check_sharing(facts, context);
}
void check_clEnqueueAcquireEGLObjectsKHR(Facts& facts, cl_command_queue queue, cl_uint, const cl_mem*, cl_uint,
                                         const cl_event*, cl_event*) {
  check_sharing(facts, queue);
}
void check_clEnqueueReleaseEGLObjectsKHR(Facts& facts, cl_command_queue queue, cl_uint, const cl_mem*, cl_uint,
                                         const cl_event*, cl_event*) {
  check_sharing(facts, queue);
}

}  // namespace claro::rules
