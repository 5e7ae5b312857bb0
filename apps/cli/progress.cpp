#include "cli/progress.hpp"

#include <chrono>
#include <cstdio>
#include <utility>

#include <fmt/format.h>

#include "cli/platform.hpp"
#include "io/text.hpp"

namespace abut::cli {
namespace {

constexpr const char* erase_line = "\r\x1B[K";

}  // namespace

// A thread of its own keeps the line alive while the library searches without calling back.
Progress::Progress() {
  if (is_terminal(stderr)) thread_ = std::thread([this] { redraw_until_stopped(); });
}

void Progress::begin(std::string step, std::string unit) {
  const std::scoped_lock lock(mutex_);
  step_ = std::move(step);
  unit_ = std::move(unit);
  set_count(0);
}

void Progress::note(std::string_view text) {
  const std::scoped_lock lock(mutex_);
  erase();
  std::fputs(fmt::format("abut: note: {}\n", text).c_str(), stderr);
}

void Progress::stop() {
  {
    const std::scoped_lock lock(mutex_);
    stopped_ = true;
    erase();
  }
  stopping_.notify_one();
  if (thread_.joinable()) thread_.join();
}

void Progress::redraw_until_stopped() {
  using namespace std::chrono_literals;
  const auto start = std::chrono::steady_clock::now();
  std::unique_lock lock(mutex_);
  for (auto pause = 1000ms; !stopping_.wait_for(lock, pause, [this] { return stopped_; }); pause = 200ms) {
    const std::uint64_t count = count_.load(std::memory_order_relaxed);
    const std::string done = count == 0 ? "" : fmt::format(" {} {},", with_commas(count), unit_);
    const auto seconds = (std::chrono::steady_clock::now() - start) / 1s;
    std::fputs(fmt::format("{}{}:{} {} s", erase_line, step_, done, seconds).c_str(), stderr);
    visible_ = true;
  }
}

void Progress::erase() {
  if (std::exchange(visible_, false)) std::fputs(erase_line, stderr);
}

io::Dataset read_with_progress(const std::string& path, io::ReadOptions options, Progress& progress) {
  if (path == "-" && is_terminal(stdin)) progress.stop();  // it would overwrite what is being typed
  progress.begin("Reading " + (path == "-" ? "standard input" : io::printable(path, 40)), "MB");
  options.on_progress = [&](std::uint64_t bytes) { progress.set_count(bytes / 1'000'000); };
  io::Dataset dataset = io::read_file(path, options);
  for (const std::string& note : dataset.notes) progress.note(note);
  return dataset;
}

std::string with_commas(std::uint64_t number) {
  std::string text = std::to_string(number);
  for (std::size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, 1, ',');
  return text;
}

}  // namespace abut::cli
