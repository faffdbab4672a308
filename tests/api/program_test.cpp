#include <gtest/gtest.h>

#include "abi/program_binary.h"
#include "common/environment.h"
#include "common/opencl_fixture.h"

namespace claro::test {
namespace {

constexpr std::string_view kSource = "kernel void put(global int* out) { out[get_local_id(0)] = VALUE; }";

struct Programs : testing::Test, Session {
  cl_int value_from(cl_program program, size_t items = 64) {
    const auto out = buffer<cl_int>(items);
    run(kernel(program, "put"), {{items}, {items}}, out);
    return read(out).back();
  }

  static std::string binary_of(cl_program program) {
    std::string bytes(info<size_t>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES), '\0');
    char* target = bytes.data();
    check(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof(char*), static_cast<void*>(&target), nullptr));
    return bytes;
  }

  [[nodiscard]] Program load(const std::string& binary) const {
    cl_device_id target = device();
    const size_t length = binary.size();
    const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
    cl_int status = CL_SUCCESS;
    Program loaded(clCreateProgramWithBinary(context(), 1, &target, &length, &bytes, nullptr, &status));
    check(status);
    return loaded;
  }

  [[nodiscard]] Program load_and_build(const std::string& binary) const {
    Program loaded = load(binary);
    check(clBuildProgram(loaded, 0, nullptr, nullptr, nullptr, nullptr));
    return loaded;
  }

  [[nodiscard]] Program link(const std::vector<cl_program>& inputs, const char* options) const {
    cl_int status = CL_SUCCESS;
    Program linked(
        clLinkProgram(context(), 0, nullptr, options, inputs.size(), inputs.data(), nullptr, nullptr, &status));
    check(status);
    return linked;
  }
};

TEST_F(Programs, BinaryRunsAndDoesNotChangeWhenMoreCodeIsMade) {
  const Program built = build(kSource, "-DVALUE=7");
  EXPECT_EQ(build_log(built), "");
  const std::string binary = binary_of(built);
  EXPECT_EQ(value_from(built, 3), 7);
  EXPECT_TRUE(binary_of(built) == binary);
  EXPECT_EQ(value_from(load_and_build(binary)), 7);
}

TEST_F(Programs, BinaryOfAnotherReleaseIsRebuilt) {
  const auto opened =
      std::get<abi::ProgramBinary>(abi::read_program_binary(binary_of(build(kSource, "-DVALUE=8")), ""));
  EXPECT_EQ(value_from(load_and_build(abi::write_program_binary(opened, "another release"))), 8);
}

TEST_F(Programs, ObjectsAndLibrariesLinkAfterBeingStored) {
  const Program header = program("int answer(void);\n#define VALUE answer()\n");
  const Program user = program("#include \"my/api.h\"\n" + std::string(kSource));
  const Program helper = program("int answer(void) { return 42; }");
  cl_program headers[] = {header};
  const char* names[] = {"my/api.h"};
  for (cl_program part : {user.get(), helper.get()})
    check(clCompileProgram(part, 0, nullptr, nullptr, 1, headers, names, nullptr, nullptr));

  const Program library = load(binary_of(link({helper}, "-create-library")));
  EXPECT_EQ(info<cl_program_binary_type>(clGetProgramBuildInfo, library.get(), device(), CL_PROGRAM_BINARY_TYPE),
            CL_PROGRAM_BINARY_TYPE_LIBRARY);
  EXPECT_EQ(value_from(link({load(binary_of(user)), library}, nullptr)), 42);
}

TEST_F(Programs, FlushingSubnormalsIsAnOptionOfEveryStepAndIsStored) {
  constexpr const char* kFlush = "-cl-denorms-are-zero";
  const std::string user = "int tiny(int);\n#define VALUE tiny(get_local_id(0))\n" + std::string(kSource);
  const std::string helper = "int tiny(int i) { return as_int(as_float(i) * 2); }";
  const auto compiled = [&](const std::string& source, const char* options) {
    const Program object = program(source);
    check(clCompileProgram(object, 0, nullptr, options, 0, nullptr, nullptr, nullptr, nullptr));
    return load(binary_of(object));
  };
  EXPECT_EQ(value_from(build(user + helper)), 126);
  EXPECT_EQ(value_from(build(user + helper, kFlush)), 0);
  EXPECT_EQ(value_from(load_and_build(binary_of(build(user + helper, kFlush)))), 0);

  const Program caller = compiled(user, ""), plain = compiled(helper, "");
  EXPECT_EQ(value_from(link({caller, plain}, kFlush)), 0);
  EXPECT_EQ(value_from(link({caller, compiled(helper, kFlush)}, "")), 0);
  EXPECT_EQ(value_from(link({compiled(user, kFlush), plain}, "")), 126);
  EXPECT_EQ(value_from(link({caller, link({plain}, "-create-library")}, kFlush)), 126);
  EXPECT_EQ(value_from(link({caller, link({plain}, "-create-library -enable-link-options")}, kFlush)), 0);
}

TEST_F(Programs, RebuildingDoesNotDisturbALaunchThatIsQueued) {
  const Program rebuilt = build(kSource, "-DVALUE=1");
  const auto out = buffer<cl_int>(64);
  const Event gate = user_event();
  cl_event gates[] = {gate};
  check(clEnqueueBarrierWithWaitList(queue(), 1, gates, nullptr));
  {
    const Kernel old = kernel(rebuilt, "put");
    set_arguments(old, out);
    check(enqueue(old, {{64}, {64}}));
  }
  check(clBuildProgram(rebuilt, 0, nullptr, "-DVALUE=2", nullptr, nullptr));
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(read(out)[0], 1);
  EXPECT_EQ(value_from(rebuilt), 2);
}

TEST_F(Programs, IncludedFilesAreFoundInOddFoldersAndNoticedWhenTheyChange) {
  const ScratchFolder folder;
  const std::string odd = "my kernels -g (caf\xc3\xa9)";
  const std::string source = "#include \"value.h\"\n" + std::string(kSource);
  const std::string options = "  -D BEFORE=100 -I \"" + (folder.path() / "first").string() + "\"  -I \"" +
                              (folder.path() / odd).string() + "\" -DAFTER=(2+3) ";
  folder.write(odd + "/value.h", "#define VALUE BEFORE - AFTER\n");
  EXPECT_EQ(value_from(build(source, options)), 95);
  folder.write(odd + "/value.h", "#define VALUE BEFORE + AFTER\n");
  EXPECT_EQ(value_from(build(source, options)), 105);
  folder.write("first/value.h", "#define VALUE 1\n");
  EXPECT_EQ(value_from(build(source, options)), 1);
}

TEST_F(Programs, ADamagedOrUnwritableCacheOnlyCostsTime) {
  const ScratchFolder folder;
  const ScopedVariable cache("CLARO_CACHE_DIR", folder.path());
  EXPECT_EQ(value_from(build(kSource, "-DVALUE=5"), 3), 5);
  ASSERT_FALSE(std::filesystem::is_empty(folder.path()));
  for (const auto& entry : std::filesystem::directory_iterator(folder.path()))
    std::fstream(entry.path(), std::ios::in | std::ios::out).seekp(entry.file_size() - 40) << "damage";
  EXPECT_EQ(value_from(build(kSource, "-DVALUE=5"), 3), 5);

  const ScopedVariable below_a_file("CLARO_CACHE_DIR", folder.write("file", "") / "cache");
  EXPECT_EQ(value_from(build(kSource, "-DVALUE=5")), 5);
}

TEST_F(Programs, AFailedBuildNotifiesAndNamesTheLimitThatItPassed) {
  const ScopedVariable limit("CLARO_SOURCE_MIB", "1");
  const Program huge = program(std::string(2 << 20, ' '));
  int notified = 0;
  const auto notify = [](cl_program, void* count) { ++*static_cast<int*>(count); };
  EXPECT_EQ(clBuildProgram(huge, 0, nullptr, nullptr, notify, &notified), CL_BUILD_PROGRAM_FAILURE);
  EXPECT_EQ(notified, 1);
  EXPECT_EQ(build_log(huge),
            "error: the source is 2097152 bytes long, which is over the limit of 1 MiB; CLARO_SOURCE_MIB raises it\n");
}

}  // namespace
}  // namespace claro::test
