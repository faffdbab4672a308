#include "layer/order/storage.h"

#include "layer/allocation_map.h"
#include "layer/explain/vendor.h"
#include "layer/handle_map.h"

namespace claro::layer::storage {
namespace {

constinit HandleMap<MemoryFacts, 14> memory_objects;
constinit AllocationMap<std::shared_ptr<Storage>> allocations;

template <class T>
T property(cl_mem memory, cl_mem_info name) {
  return ask<T>(driver.clGetMemObjectInfo, memory, name).value_or(T{});
}

std::shared_ptr<Storage> make(Storage::Kind kind, const Region& whole) {
  auto made = std::make_shared<Storage>();
  made->kind = kind;
  made->whole = whole;
  return made;
}

MemoryFacts describe_image(cl_mem image, cl_mem_object_type type) {
  const auto extent = [&](cl_image_info name) {
    return std::max<uint64_t>(ask<size_t>(driver.clGetImageInfo, image, name).value_or(0), 1);
  };
  if (ask<cl_uint>(driver.clGetImageInfo, image, CL_IMAGE_NUM_MIP_LEVELS).value_or(0) > 1) return {};
  const bool is_array_of_lines = type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
  const uint64_t width = extent(CL_IMAGE_WIDTH), layers = extent(CL_IMAGE_ARRAY_SIZE);
  const uint64_t height = is_array_of_lines ? layers : extent(CL_IMAGE_HEIGHT);
  const Region whole = Region::line(0, width * extent(CL_IMAGE_HEIGHT) * extent(CL_IMAGE_DEPTH) * layers);
  return {make(Storage::Kind::image, whole), whole, 0, width, height, extent(CL_IMAGE_ELEMENT_SIZE), is_array_of_lines};
}

MemoryFacts describe(cl_mem memory) {
  const auto type = property<cl_mem_object_type>(memory, CL_MEM_TYPE);
  if (type == CL_MEM_OBJECT_PIPE || type == 0) return {};
  const auto bytes = property<size_t>(memory, CL_MEM_SIZE);
  const auto flags = property<cl_mem_flags>(memory, CL_MEM_FLAGS);
  const MemoryFacts* parent = find(property<cl_mem>(memory, CL_MEM_ASSOCIATED_MEMOBJECT));
  if (type == CL_MEM_OBJECT_BUFFER && parent)
    return {parent->storage, Region::line(property<size_t>(memory, CL_MEM_OFFSET), bytes), flags};

  if (parent) parent->storage->backs_image = true;
  MemoryFacts facts = type == CL_MEM_OBJECT_BUFFER
                          ? MemoryFacts{make(Storage::Kind::buffer, Region::line(0, bytes)), Region::line(0, bytes)}
                          : describe_image(memory, type);
  facts.flags = flags;
  if (facts.storage && (flags & CL_MEM_USE_HOST_PTR))
    facts.storage->host_memory = Region::at(property<void*>(memory, CL_MEM_HOST_PTR), bytes);
  return facts;
}

}  // namespace

void note_memory_object(cl_mem memory) {
  MemoryFacts* facts = memory_objects.find_or_add(memory);
  if (!facts) return;
  *facts = {};  // in case the rest fails
  *facts = describe(memory);
}

const MemoryFacts* find(cl_mem memory) {
  const MemoryFacts* facts = memory_objects.find(memory);
  return facts && facts->storage ? facts : nullptr;
}

void note_allocation(const void* start, size_t bytes, bool allows_races) {
  const std::shared_ptr<Storage> made = make(Storage::Kind::shared, Region::at(start, bytes));
  made->allows_races = allows_races;
  allocations.add(start, bytes, made);
}

std::shared_ptr<Storage> forget_allocation(const void* start) { return allocations.remove(start).value_or(nullptr); }

std::shared_ptr<Storage> at(uint64_t address) {
  static const auto& host = *new std::shared_ptr(make(Storage::Kind::host, kAllAddresses));
  if (auto found = allocations.holding(address)) return std::move(found->value);
  return host;
}

}  // namespace claro::layer::storage
