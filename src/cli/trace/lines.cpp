#include "cli/trace/lines.h"

#include <map>
#include <numeric>

#include "abi/build_options.h"
#include "abi/debugging.h"
#include "cli/command.h"
#include "cli/run/report.h"
#include "layer/patterns.h"
#include "support/hash.h"
#include "support/text.h"
#include "trace/line_format.h"

namespace claro::cli {
namespace {

namespace fs = std::filesystem;

/// All the forms that one kernel's code has had.
struct Profile {
  /// Files are the ids of sources here.
  std::map<abi::FileLine, trace::Lines::Line> lines;
  std::vector<abi::LineTable::Remark> remarks;  ///< of the form that ran longest
  uint64_t most_samples = 0;
};

class Profiles {
 public:
  explicit Profiles(TraceFile& file) : file_(file) {}

  void add(const abi::SampledCode& code, const std::vector<uint64_t>& counts) {
    const abi::LineTable& table = code.lines;
    const uint64_t samples = std::reduce(counts.begin(), counts.end());
    const auto is_sound = [&](const auto& each) { return each.source.file < table.files.size(); };
    if (samples == 0 || !std::ranges::all_of(table.rows, is_sound) || !std::ranges::all_of(table.remarks, is_sound))
      return;
    const auto in_trace = [&](abi::FileLine place) {
      return abi::FileLine{id_of(table.files[place.file]), place.line};
    };
    // Kernels of one name are told apart by their sources.
    Profile& profile = profiles_[{code.kernel, in_trace(table.rows.front().source).file}];
    for (size_t row = 0; row < counts.size(); ++row)
      if (counts[row] != 0) profile.lines[in_trace(table.rows[row].source)].samples += counts[row];
    if (samples <= profile.most_samples) return;
    profile.most_samples = samples;
    profile.remarks.clear();
    for (const auto& [place, text] : table.remarks) profile.remarks.push_back({in_trace(place), text});
  }

  /// False if there is nothing.
  bool write() {
    for (auto& [key, profile] : profiles_) {
      for (const auto& [place, text] : profile.remarks) profile.lines[place].remarks.push_back(text);
      std::map<trace::Id, std::vector<trace::Lines::Line>> by_source;
      for (const auto& [place, line] : profile.lines) by_source[place.file].emplace_back(line).line = place.line;
      for (const auto& [source, lines] : by_source)
        file_.add_metadata(trace::Lines{key.first, source, abi::kSamplePeriod.count(), lines});
    }
    return !profiles_.empty();
  }

 private:
  uint32_t id_of(const abi::SourceFile& source) {
    const auto [known, is_new] = ids_.try_emplace(digest_of(encode(source)), ids_.size() + 1);
    if (is_new) file_.add_metadata(trace::Source{known->second, source.name, source.text});
    return known->second;
  }

  TraceFile& file_;
  std::map<Digest, uint32_t> ids_;
  std::map<std::pair<std::string, uint32_t>, Profile> profiles_;
};

}  // namespace

void attach_for_lines(Attachment& attachment) {
  if (lower_case(attachment.device.value_or("claro")) != "claro")
    throw UsageError("--lines runs on Claro's CPU device; --as gpu makes that pass for a GPU");
  if (!attachment.other_type) attachment.device = "claro";
  add_build_options(attachment, abi::kLinesOption);
}

LineCollector::LineCollector(const fs::path& run_folder, std::vector<std::string> kernel_filter, TraceFile& file)
    : folder_(run_folder / abi::kLinesFolder), kernel_filter_(std::move(kernel_filter)), file_(file) {
  fs::create_directory(folder_);
}

void LineCollector::write() const {
  Profiles profiles(file_);
  for (const std::string& name : names_in(folder_)) {
    const std::string path = folder_ / name;
    const std::optional<Bytes> stored = read_file(cat(path, abi::kCountsSuffix));
    const auto code = stored ? decode<abi::SampledCode>(read_file(path).value_or("")) : std::nullopt;
    if (!code || stored->size() != code->lines.rows.size() * sizeof(uint64_t)) continue;
    if (!layer::filter_keeps(kernel_filter_, code->kernel)) continue;
    std::vector<uint64_t> counts(code->lines.rows.size());
    stored->copy(reinterpret_cast<char*>(counts.data()), stored->size());
    profiles.add(*code, counts);
  }
  if (!profiles.write())
    print_notice(cat("--lines has no samples: no kernel that has lines ran for as long as ",
                     abi::kSamplePeriod.count() / 1000, " µs"));
}

}  // namespace claro::cli
