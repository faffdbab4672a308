#include "capture/archive/archive.h"

#include "capture/archive/manifest.h"
#include "capture/archive/validation.h"
#include "capture/archive/zip.h"
#include "capture/snapshot.h"
#include "support/text.h"

namespace claro::capture {
namespace {

constexpr const char* kManifest = "capture.json";
constexpr uint64_t kMostManifestBytes = 16 * kMiB, kMostProgramBytes = 1024 * kMiB;

std::string name_of_unit(size_t index, const Unit& unit) {
  return cat("program/", index, std::array{".cl", ".spv", ".bin"}[static_cast<size_t>(unit.form)]);
}
std::string name_before(size_t memory) { return cat("memory/", memory, ".before"); }
std::string name_after(size_t memory) { return cat("memory/", memory, ".after"); }

Launch unpack(const ZipReader& zip, const SnapshotPaths& snapshots) {
  if (!zip.has(kManifest)) throw BadArchive(cat("is damaged, or is not a capture: it lacks ", kManifest));
  const std::string manifest = zip.read(kManifest, kMostManifestBytes);
  require_known_version(manifest);  // first, since a later version may be sealed in another way
  zip.require_seal();
  Launch launch = read_manifest(manifest);
  require_consistent(launch);

  uint64_t room = kMostProgramBytes;
  for (size_t index = 0; Unit& unit : launch.program.units) {
    unit.text = zip.read(name_of_unit(index++, unit), room);
    room -= unit.text.size();
  }
  Snapshot before = Snapshot::to_write(snapshots.before), after = Snapshot::to_write(snapshots.after);
  for (size_t index = 0; index < launch.memories.size(); ++index) {
    if (!launch.memories[index].has_contents) continue;
    const auto fill = [&, start = start_in_snapshot(launch, index)](Snapshot& snapshot, const std::string& name) {
      zip.read(name, launch.memories[index].bytes,
               [&](uint64_t offset, std::span<const char> block) { snapshot.write(start + offset, block); });
    };
    fill(before, name_before(index));
    if (launch.has_results) fill(after, zip.has(name_after(index)) ? name_after(index) : name_before(index));
  }
  return launch;
}

}  // namespace

void write_archive(const std::string& path, const Launch& launch, const SnapshotPaths& snapshots) {
  ZipWriter zip(path);
  zip.add(kManifest, write_manifest(launch));
  for (size_t index = 0; const Unit& unit : launch.program.units) zip.add(name_of_unit(index++, unit), unit.text);
  Snapshot before = Snapshot::to_read(snapshots.before);
  std::optional<Snapshot> after;
  if (launch.has_results) after = Snapshot::to_read(snapshots.after);
  for (size_t index = 0; index < launch.memories.size(); ++index) {
    if (!launch.memories[index].has_contents) continue;
    const uint64_t start = start_in_snapshot(launch, index), bytes = launch.memories[index].bytes;
    const auto add = [&](const std::string& name, Snapshot& snapshot) {
      zip.add(name, bytes, [&](uint64_t offset, uint64_t size) { return snapshot.read(start + offset, size); });
    };
    add(name_before(index), before);
    if (after && differ(before, *after, start, bytes)) add(name_after(index), *after);
  }
  zip.finish();
}

Launch read_archive(const std::string& path, const SnapshotPaths& snapshots) try {
  return unpack(ZipReader(path), snapshots);
} catch (const BadArchive& problem) {
  throw std::runtime_error(printable(cat(path, ' ', problem.what())));
}

bool is_archive(std::string_view start) {
  constexpr size_t kFirstName = 30;
  return start.starts_with("PK\3\4") && start.find(kManifest) == kFirstName;
}

}  // namespace claro::capture
