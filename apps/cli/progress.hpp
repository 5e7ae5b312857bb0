#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>

#include "io/read.hpp"

namespace abut::cli {

/// A line on standard error that shows what a long job is doing, and is gone when the job ends. It appears
/// only on a terminal, and only after a second.
class Progress {
public:
  Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { stop(); }

  /// Begins a step, whose count is in `unit`.
  void begin(std::string step, std::string unit = "");
  void set_count(std::uint64_t count) { count_.store(count, std::memory_order_relaxed); }

  /// Prints a remark on standard error, terminal or not.
  void note(std::string_view text);

  /// Call it before writing results to the terminal.
  void stop();

private:
  void redraw_until_stopped();
  void erase();

  std::mutex mutex_;
  std::condition_variable stopping_;
  bool stopped_ = false, visible_ = false;
  std::string step_, unit_;
  std::atomic<std::uint64_t> count_ = 0;
  std::thread thread_;
};

/// Reads a file, showing its progress and then the reader's notes.
io::Dataset read_with_progress(const std::string& path, io::ReadOptions options, Progress& progress);

/// 1234567 gives "1,234,567".
std::string with_commas(std::uint64_t number);

}  // namespace abut::cli
