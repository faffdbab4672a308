#include "cli/inspect/driver_process.h"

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
  const std::string preload = environment("LD_PRELOAD");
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
         (query && query->is_about_kernel());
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
  const std::string last_words = one_line(output.substr(output.size() - std::min(output.size(), kShownOutput)));
  return {Outcome::crash, cat("it crashed while ", describe(request), ": ", describe_status(status),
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

}  // namespace claro::cli::inspect
