#include "cli/inspect/driver_process.h"

#include <sys/wait.h>

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "support/channel.h"
#include "support/text.h"

namespace claro::cli::inspect {
namespace {

constexpr size_t kMostCrashes = 24, kMostHangs = 2, kShownOutput = 400;
constexpr int kCompileTimeFactor = 4;

std::unique_ptr<ChildProcess> start_worker() {
  const std::string preload = variable("LD_PRELOAD");
  if (preload.empty())
    return std::make_unique<ChildProcess>("/proc/self/exe", std::vector<std::string>{"doctor", kWorkerFlag});
  // ChildProcess drops LD_PRELOAD, but it can decide whether a driver loads.
  return std::make_unique<ChildProcess>(
      "/bin/sh", std::vector<std::string>{"-c", R"(LD_PRELOAD=$0 exec "$@")", preload,
                                          std::filesystem::read_symlink("/proc/self/exe"), "doctor", kWorkerFlag});
}

bool compiles(const Request& request) {
  const auto* query = std::get_if<Query>(&request);
  return std::holds_alternative<Build>(request) || std::holds_alternative<Launch>(request) ||
         (query && query->property >= CL_KERNEL_WORK_GROUP_SIZE && query->property <= CL_KERNEL_GLOBAL_WORK_SIZE);
}

std::string describe(const Request& request) {
  if (const auto* launch = std::get_if<Launch>(&request))
    return cat("launching a group of ", join(launch->group, "x"), " with ", launch->local_bytes, " local bytes");
  if (compiles(request)) return "building a kernel";
  if (const auto* query = std::get_if<Query>(&request)) return "answering the query " + hex(query->property);
  return "loading";
}

}  // namespace

Reply DriverProcess::exchange(const Request& request) {
  const std::chrono::seconds limit = time_limit_ * (compiles(request) ? kCompileTimeFactor : 1);
  const Deadline deadline = std::chrono::steady_clock::now() + limit;
  send_message(process_->socket(), encode(request), deadline);
  if (const auto reply = decode<Reply>(receive_message(process_->socket(), deadline).value_or(""))) return *reply;

  const bool late = std::chrono::steady_clock::now() >= deadline;
  const int status = process_->stop().value_or(0);
  const std::string output = process_->output();
  process_.reset();
  if (late) return {Outcome::hang, cat("it hung while ", describe(request), ": no answer in ", limit.count(), " s")};
  const std::string last_words = printable(output.substr(output.size() - std::min(output.size(), kShownOutput)));
  return {Outcome::crash,
          cat("it crashed while ", describe(request), ": ",
              WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : cat("exit status ", WEXITSTATUS(status)),
              last_words.empty() ? "" : "; it printed: ", last_words)};
}

Reply DriverProcess::start() {
  process_ = start_worker();
  Reply reply = load_ ? exchange(*load_) : Reply{};
  if (!reply) process_.reset();
  return reply;
}

Reply DriverProcess::ask(const Request& request) {
  const size_t hangs = std::ranges::count(faults_, Outcome::hang, &Reply::outcome);
  if (faults_.size() >= kMostCrashes || hangs >= kMostHangs)
    return {Outcome::not_asked, "not tried, since the driver keeps crashing or hanging"};
  Reply reply = process_ ? Reply{} : start();
  if (reply) reply = exchange(request);
  if (reply.is_fault()) faults_.push_back(reply);
  return reply;
}

std::string DriverProcess::text(const Address& address, cl_uint property) {
  const Reply reply = ask(Query{address, property});
  return reply ? text_of(reply.text) : "";
}

std::optional<uint64_t> DriverProcess::number(const Address& address, cl_uint property) {
  const Reply reply = ask(Query{address, property});
  return reply ? number_of(reply.text) : std::nullopt;
}

std::optional<std::vector<std::string>> ask_loader(const AskLoader& question, std::chrono::seconds time_limit) {
  const Reply reply = DriverProcess(std::nullopt, time_limit).ask(question);
  return reply ? decode<std::vector<std::string>>(reply.text) : std::nullopt;
}

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

std::optional<uint64_t> number_of(const Bytes& bytes) {
  if (bytes.size() != sizeof(uint32_t) && bytes.size() != sizeof(uint64_t)) return std::nullopt;
  return numbers_of(bytes, bytes.size()).front();
}

std::vector<uint64_t> numbers_of(const Bytes& bytes, size_t width) {
  std::vector<uint64_t> numbers(bytes.size() / width);
  for (size_t i = 0; i < numbers.size(); ++i) std::memcpy(&numbers[i], &bytes[i * width], width);
  return numbers;
}

std::vector<cl_name_version> name_versions_of(const Bytes& bytes) {
  std::vector<cl_name_version> entries(bytes.size() / sizeof(cl_name_version));
  bytes.copy(reinterpret_cast<char*>(entries.data()), entries.size() * sizeof(cl_name_version));
  return entries;
}

std::string name_of(const cl_name_version& entry) { return {entry.name, strnlen(entry.name, sizeof entry.name)}; }

bool has_word(const std::string& list, std::string_view word) {
  return cat(' ', list, ' ').find(cat(' ', word, ' ')) != std::string::npos;
}

std::string printable(std::string_view text) {
  std::string line(text.substr(0, text.find_last_not_of("\r\n") + 1));
  std::ranges::replace_if(line, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
  return line;
}

}  // namespace claro::cli::inspect
