// abut pairs
#include <algorithm>
#include <optional>
#include <stdexcept>
#include <string>

#include <fmt/format.h>

#include "cli/adjacent.hpp"
#include "cli/commands.hpp"
#include "cli/extra_columns.hpp"
#include "cli/output.hpp"
#include "cli/pair_writer.hpp"
#include "cli/period.hpp"
#include "cli/progress.hpp"
#include "cli/search.hpp"
#include "io/table/column_names.hpp"

namespace abut::cli {
namespace {

void check_usage(const PairsCommand& command) {
  if (!command.file2 && !command.id2.empty()) throw UsageError("--id2 needs a second file");
  if (!command.file2 && !command.columns2.empty()) throw UsageError("--columns2 needs a second file");
  if (command.file == "-" && command.file2 == "-") throw UsageError("only one file can be standard input");
  ExtraColumns::check(command);
}

io::ReadOptions options_for_first(const PairsCommand& command) {
  io::ReadOptions options = command.read;
  options.keep_ids = !command.count;
  options.keep_corners = command.skip_adjacent;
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

void require_same_space(const PairsCommand& command, const io::Dataset& first, const io::Dataset& second,
                        Progress& progress) {
  if (first.size() == 0 || second.size() == 0) return;
  if (first.dimensions() != second.dimensions())
    throw std::runtime_error(fmt::format("{} is {}D but {} is {}D; --dim 2 compares them by x and y alone",
                                         command.file, first.dimensions(), *command.file2,
                                         second.dimensions()));
  const auto differ = [](const std::string& a, const std::string& b) {
    return !a.empty() && !b.empty() && a != b;
  };
  if (differ(first.unit, second.unit)) {
    const std::string clash =
        fmt::format("{} is in {} but {} is in {}", command.file, first.unit, *command.file2, second.unit);
    if (io::unit_called(first.unit)->metres != 0 && io::unit_called(second.unit)->metres != 0)
      throw std::runtime_error(fmt::format("{0}; --unit {1} brings both to {1}", clash, first.unit));
    progress.note(clash + ", and neither can be turned into the other");
  }
  // Two systems may differ by less than a metre, so this is no error.
  if (differ(first.crs, second.crs))
    progress.note(
        fmt::format("{} is in {} but {} is in {}, and nothing is reprojected; to do that, use ogr2ogr -t_srs",
                    command.file, first.crs, *command.file2, second.crs));
}

/// With one file, `second` is `first`.
void require_flags_to_apply(const PairsCommand& command, const io::Dataset& first,
                            const io::Dataset& second) {
  if (command.read.radius && !second.took_radius) require_radius_taken(command.file, first);
  if (command.skip_adjacent && !(first.is_mesh && second.is_mesh))
    throw std::runtime_error(fmt::format("--skip-adjacent is for the faces of a mesh, and {} has none",
                                         first.is_mesh ? *command.file2 : command.file));
}

std::unique_ptr<Search> search_for(const PairsCommand& command, const io::Dataset& first,
                                   const io::Dataset* second) {
  std::unique_ptr<Search> search = make_search(first, second, command.search);
  if (!command.skip_adjacent) return search;
  return without_adjacent(std::move(search), first, second ? *second : first);
}

void write_pairs(const PairsCommand& command, Search& search, const io::Dataset& first,
                 const io::Dataset* second, Output& output, Progress& progress) {
  const Names first_names(first, !command.raw_ids);
  const Names second_names = second ? Names(*second, !command.raw_ids) : Names({}, false);
  if (output.is_terminal()) progress.stop();
  const ExtraColumns extras(command, first, second ? *second : first);
  PairWriter writer(output, first_names, second ? second_names : first_names, extras);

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
  std::vector<ImagePair<3>> pairs = find_in_period(first, second, command.period, command.search);
  if (command.skip_adjacent)
    std::erase_if(pairs, [&](const ImagePair<3>& pair) {
      return pair.shift == decltype(pair.shift){} &&
             share_a_vertex(first, second ? *second : first, {pair.a, pair.b});
    });
  progress.stop();
  if (command.count) return output.write(fmt::format("{}\n", pairs.size()));
  const Names first_names(first, !command.raw_ids);
  const Names second_names = second ? Names(*second, !command.raw_ids) : Names({}, false);
  const ExtraColumns extras(command, first, second ? *second : first);
  PairWriter writer(output, first_names, second ? second_names : first_names, extras);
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
  if (second) require_same_space(command, first, *second, progress);
  require_flags_to_apply(command, first, second ? *second : first);

  progress.begin("Searching", "pairs");
  if (!command.period.empty()) {
    write_periodic_pairs(command, first, second, output, progress);
  } else if (command.count) {
    const std::uint64_t count = search_for(command, first, second)->count();
    progress.stop();
    output.write(fmt::format("{}\n", count));
  } else {
    write_pairs(command, *search_for(command, first, second), first, second, output, progress);
  }
  output.commit();
}

}  // namespace abut::cli
