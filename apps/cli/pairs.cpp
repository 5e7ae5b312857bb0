// abut pairs
#include <algorithm>
#include <optional>
#include <stdexcept>
#include <string>

#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/pair_writer.hpp"
#include "cli/period.hpp"
#include "cli/progress.hpp"
#include "cli/search.hpp"

namespace abut::cli {
namespace {

void check_usage(const PairsCommand& command) {
  if (!command.file2 && !command.id2.empty()) throw UsageError("--id2 needs a second file");
  if (!command.file2 && !command.columns2.empty()) throw UsageError("--columns2 needs a second file");
  if (command.file == "-" && command.file2 == "-") throw UsageError("only one file can be standard input");
}

io::ReadOptions options_for_first(const PairsCommand& command) {
  io::ReadOptions options = command.read;
  options.keep_ids = !command.count;
  options.prefer_header = command.file2 && command.columns2.empty();  // --columns may be meant for the other
  return options;
}

io::ReadOptions options_for_second(const PairsCommand& command) {
  io::ReadOptions options = options_for_first(command);
  options.id_required = !command.id2.empty();
  if (!command.id2.empty()) options.id = command.id2;
  if (!command.columns2.empty()) options.columns = command.columns2;
  return options;
}

void require_same_dimensions(const PairsCommand& command, const io::Dataset& first,
                             const io::Dataset& second) {
  if (first.size() == 0 || second.size() == 0 || first.dimensions() == second.dimensions()) return;
  throw std::runtime_error(fmt::format("{} is {}D but {} is {}D; --dim 2 compares them by x and y alone",
                                       command.file, first.dimensions(), *command.file2,
                                       second.dimensions()));
}

void write_pairs(const PairsCommand& command, Search& search, const io::Dataset& first,
                 const io::Dataset* second, Output& output, Progress& progress) {
  const Names first_names(first, !command.raw_ids);
  const Names second_names = second ? Names(*second, !command.raw_ids) : Names({}, false);
  if (output.is_terminal()) progress.stop();
  PairWriter writer(output, first_names, second ? second_names : first_names);

  std::uint64_t written = 0;
  const auto write = [&](std::span<const Pair> pairs) {
    writer.write(pairs);
    progress.set_count(written += pairs.size());
  };
  if (command.search.sorted) {
    // With several pairs to a shape in each portion, searching again costs less than writing them.
    const std::size_t shapes = first.size() + (second ? second->size() : 0);
    stream_sorted(search, std::max(std::size_t{1} << 21, 8 * shapes), write);
  } else {
    search.stream(0, search.size(), write);
  }
  writer.flush();
}

void write_periodic_pairs(const PairsCommand& command, const io::Dataset& first, const io::Dataset* second,
                          Output& output, Progress& progress) {
  const std::vector<ImagePair<3>> pairs = find_in_period(first, second, command.period, command.search);
  progress.stop();
  if (command.count) return output.write(fmt::format("{}\n", pairs.size()));
  const Names first_names(first, !command.raw_ids);
  const Names second_names = second ? Names(*second, !command.raw_ids) : Names({}, false);
  PairWriter writer(output, first_names, second ? second_names : first_names,
                    dimensions_of_period(command.period, first));
  writer.write(pairs);
  writer.flush();
}

}  // namespace

void run(const PairsCommand& command) {
  check_usage(command);
  Output output(command.output);  // first, so that a bad path fails before the long work
  Progress progress;

  const io::Dataset first = read_with_progress(command.file, options_for_first(command), progress);
  std::optional<io::Dataset> other;
  if (command.file2) other = read_with_progress(*command.file2, options_for_second(command), progress);
  const io::Dataset* const second = other ? &*other : nullptr;
  if (second) require_same_dimensions(command, first, *second);

  progress.begin("Searching", "pairs");
  if (!command.period.empty()) {
    write_periodic_pairs(command, first, second, output, progress);
  } else if (command.count) {
    const std::uint64_t count = make_search(first, second, command.search)->count();
    progress.stop();
    output.write(fmt::format("{}\n", count));
  } else {
    write_pairs(command, *make_search(first, second, command.search), first, second, output, progress);
  }
  output.commit();
}

}  // namespace abut::cli
