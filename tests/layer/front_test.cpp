// The layer's contract with a loader that starts it the new way, and whose table is short.

#include <CL/cl_layer.h>
#include <dlfcn.h>
#include <gmock/gmock.h>

namespace {

template <class Function>
Function* entry(const char* name) {
  return reinterpret_cast<Function*>(dlsym(dlopen(CLARO_LAYER, RTLD_NOW), name));
}

TEST(LayerFront, AnswersQueriesWithinTheRoomGiven) {
  const auto info = entry<decltype(clGetLayerInfo)>("clGetLayerInfo");
  cl_layer_api_version version = 0;
  EXPECT_EQ(info(CL_LAYER_API_VERSION, 1, &version, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(info(CL_LAYER_API_VERSION, sizeof version, &version, nullptr), CL_SUCCESS);
  EXPECT_EQ(version, 100U);
  EXPECT_EQ(info(0, 0, nullptr, nullptr), CL_INVALID_VALUE);
}

TEST(LayerFront, StartsOnceAndReportsLeaksWhenItIsEnded) {
  using Start = cl_int(cl_uint, const cl_icd_dispatch*, cl_uint*, const cl_icd_dispatch**, const cl_properties*);
  const auto start = entry<Start>("clInitLayerWithProperties");
  constexpr cl_uint kSlots = offsetof(cl_icd_dispatch, clCreateImage2D) / sizeof(void*);
  static int object;
  cl_icd_dispatch loader{};
  loader.clCreateBuffer = [](cl_context, cl_mem_flags, size_t, void*, cl_int* status) {
    if (status) *status = CL_SUCCESS;
    return reinterpret_cast<cl_mem>(&object);
  };
  loader.clFinish = [](cl_command_queue) { return ADD_FAILURE() << "a slot past the end was used", CL_SUCCESS; };

  cl_uint slots = 0;
  const cl_icd_dispatch *table = nullptr, *again = nullptr;
  ASSERT_EQ(start(kSlots, &loader, &slots, &table, nullptr), CL_SUCCESS);
  EXPECT_EQ(slots, kSlots);
  ASSERT_EQ(start(kSlots, table, &slots, &again, nullptr), CL_SUCCESS);
  EXPECT_EQ(again, table);
  EXPECT_EQ(table->clCreateBuffer(nullptr, 0, 4, nullptr, nullptr), reinterpret_cast<cl_mem>(&object));
  EXPECT_EQ(table->clFinish(nullptr), CL_INVALID_OPERATION);

  const auto end = [] {
    testing::internal::CaptureStderr();
    entry<cl_int()>("clDeinitLayer")();
    return testing::internal::GetCapturedStderr();
  };
  EXPECT_THAT(end(), testing::HasSubstr("clCreateBuffer"));
  EXPECT_EQ(end(), "");
}

}  // namespace
