#include "support/ordered_jobs.hpp"

#include <algorithm>
#include <atomic>

namespace abut::detail {
namespace {

using Mode = PairOutput::Mode;

// While streaming, a worker takes no new job once it holds this many pairs, and gives up at four times it.
constexpr std::size_t held_pairs = std::size_t{1} << 16;

}  // namespace

void OrderedJobs::run(const Workers& workers, std::size_t jobs, PairOutput& output, Job job) {
  if (workers.count() == 1 || jobs <= 1) {
    for (std::size_t i = 0; i < jobs; ++i) job(i, 0, output);
    return;
  }
  if (workers_.size() < workers.count()) workers_.resize(workers.count());
  refill(results_, jobs);
  output.flush();

  if (output.mode_ != Mode::stream) {
    run_wave(workers, 0, output, job);
    join(workers, output);
    return;
  }
  for (std::size_t next = 0; next < jobs;) {
    for (const std::size_t end = run_wave(workers, next, output, job); next < end; ++next) {
      if (results_[next].finished) {
        const std::span<const Pair> pairs = pairs_of(results_[next]);
        output.total_ += pairs.size();
        if (!pairs.empty() && !output.sink_(pairs)) throw Stopped{};
      } else {
        job(next, 0, output);
        output.flush();
      }
    }
  }
}

/// Runs jobs from `first` on until none is left or every worker is full. Returns the first one not begun.
std::size_t OrderedJobs::run_wave(const Workers& workers, std::size_t first, const PairOutput& output,
                                  Job job) {
  const bool streaming = output.mode_ == Mode::stream;
  std::atomic<std::size_t> next = first;
  workers.run(workers.count(), [&](std::size_t worker) {
    PairOutput& own = workers_[worker].output;
    const auto has_room = [&](std::span<const Pair>) { return own.total() < 4 * held_pairs; };
    own.start(streaming ? Mode::keep : output.mode_, output.refine_,
              streaming ? PairOutput::Sink(has_room) : PairOutput::Sink());
    while (!streaming || own.total() < held_pairs) {
      const std::size_t index = next++;
      if (index >= results_.size()) return;
      const std::size_t begin = own.kept().size();
      try {
        job(index, worker, own);
        own.flush();
      } catch (const Stopped&) {
        return;
      }
      results_[index] = {true, worker, begin, own.kept().size(), 0};
    }
  });
  return std::min(next.load(), results_.size());
}

std::span<const Pair> OrderedJobs::pairs_of(const Result& result) {
  return workers_[result.worker].output.kept().subspan(result.begin, result.end - result.begin);
}

void OrderedJobs::join(const Workers& workers, PairOutput& output) {
  for (std::size_t i = 0; i < workers.count(); ++i) output.total_ += workers_[i].output.total();
  if (output.mode_ == Mode::count) return;

  std::size_t size = output.size_;
  for (Result& result : results_) {
    result.destination = size;
    size += result.end - result.begin;
  }
  Pair* const joined = output.pairs_.reserve(size, output.size_);
  workers.run(workers.count(), [&](std::size_t worker) {
    for (const Result& result : results_)
      if (result.worker == worker) std::ranges::copy(pairs_of(result), joined + result.destination);
  });
  output.refined_ = output.size_ = output.limit_ = size;
}

}  // namespace abut::detail
