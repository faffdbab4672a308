#include "layer/report/call_site.h"

#include <alloca.h>
#include <gmock/gmock.h>

#include <set>
#include <thread>

namespace claro::layer {
namespace {

struct Capture {
  CallSite site;
  uintptr_t caller;
};

[[gnu::noinline]] Capture capture(size_t extra_stack = 1) {
  static_cast<volatile char*>(alloca(extra_stack))[0] = 0;
  return {CallSite::here(), reinterpret_cast<uintptr_t>(__builtin_return_address(0))};
}

TEST(CallSite, TellsApartTheCallersOfOneFunction) {
  std::set<CallSite> sites;
  for (int round = 0; round < 3; ++round) {
    for (const Capture& each : {capture(), capture()}) {
      EXPECT_EQ(each.site.return_addresses().at(1), each.caller);
      sites.insert(each.site);
    }
  }
  EXPECT_EQ(sites.size(), 2U);
}

TEST(CallSite, IsTheSameWhenAFrameChangesInSize) {
  std::set<CallSite> sites;
  for (const size_t bytes : {1 << 20, 1, 4096, 1}) sites.insert(capture(bytes).site);
  EXPECT_EQ(sites.size(), 1U);
}

TEST(CallSite, IsRightOnEveryThread) {
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads)
    thread = std::jthread([] {
      for (int round = 0; round < 100; ++round) {
        const Capture made = capture();
        EXPECT_EQ(made.site.return_addresses().at(1), made.caller);
      }
    });
}

TEST(CallSite, AnUnknownOneHasNoFrames) { EXPECT_THAT(CallSite().return_addresses(), testing::IsEmpty()); }

}  // namespace
}  // namespace claro::layer
