// abut pairs
#include <algorithm>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/extra_columns.hpp"
#include "cli/output.hpp"
#include "cli/pair_writer.hpp"
#include "cli/period.hpp"
#include "cli/progress.hpp"
#include "cli/search.hpp"
#include "cli/space.hpp"
#include "io/globe.hpp"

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
  options.wraps = command.period.empty() || command.period[0] == io::full_turn;
  return options;
}

io::ReadOptions options_for_second(const PairsCommand& command) {
  io::ReadOptions options = options_for_first(command);
  options.id_required = !command.id2.empty();
  if (!command.id2.empty()) options.id = command.id2;
  if (!command.columns2.empty()) options.columns = command.columns2;
  return options;
}

/// With one file, `second` is `first`.
void require_flags_to_apply(const PairsCommand& command, const io::Dataset& first,
                            const io::Dataset& second) {
  if (command.read.radius && !second.took_radius) require_radius_taken(command.file, first);
  if (command.skip_adjacent && !(first.is_mesh && second.is_mesh))
    throw std::runtime_error(fmt::format("--skip-adjacent is for the faces of a mesh, and {} has none",
                                         first.is_mesh ? *command.file2 : command.file));
}

/// Whether two faces have a corner at the same place. Vertex numbers would not do: STL has none, and other
/// formats repeat a vertex along a crease or a seam.
bool share_a_vertex(const io::Dataset& first, const io::Dataset& second, Pair faces) {
  std::span<const io::Point> few = first.corners_of(faces.a), many = second.corners_of(faces.b);
  if (few.size() > many.size()) std::swap(few, many);
  // The cap of a cylinder meets every side, and has as many corners.
  constexpr std::size_t most_corners_to_scan = 16;
  if (many.size() <= most_corners_to_scan) return std::ranges::find_first_of(few, many) != few.end();
  return std::ranges::any_of(
      few, [&](const io::Point& corner) { return std::ranges::binary_search(many, corner); });
}

/// The command, with its files read and found to agree.
class PairsJob {
public:
  PairsJob(const PairsCommand& command, Output& output, Progress& progress)
      : command_(command),
        output_(output),
        progress_(progress),
        first_(read_with_progress(command.file, options_for_first(command), progress)) {
    if (command.file2) second_ = read_with_progress(*command.file2, options_for_second(command), progress);
    require_flags_to_apply(command, first_, other());
    space_ = settle_space(command, first_, second_ ? *second_ : first_);
    labels_ = label_shapes(command, first_, second());
  }

  void print_count() {
    std::uint64_t count = 0;
    if (command_.period.empty())
      count = open_search()->count();
    else
      stream_periodic([&](std::span<const ImagePair<3>> pairs) { count += pairs.size(); });
    progress_.stop();
    output_.write(fmt::format("{}\n", count));
  }

  void print_pairs() {
    const Names first_names(first_, !command_.raw_ids);
    const Names second_names = second_ ? Names(*second_, !command_.raw_ids) : Names({}, false);
    const ExtraColumns extras(command_, space_, first_, other());
    if (output_.is_terminal()) progress_.stop();
    PairWriter writer(output_, first_names, second_ ? second_names : first_names, extras);

    std::uint64_t written = 0;
    const auto write = [&](auto pairs) {
      writer.write(pairs);
      progress_.set_count(written += pairs.size());
    };
    if (!command_.period.empty()) {
      stream_periodic(write);
    } else if (const std::unique_ptr<Search> search = open_search(); command_.search.sorted) {
      // With several pairs to a shape in each portion, searching again costs less than writing them.
      const std::size_t shapes = first_.size() + (second_ ? second_->size() : 0);
      stream_sorted(*search, std::max(std::size_t{1} << 21, 8 * shapes), write);
    } else {
      search->stream(0, search->size(), write);
    }
    writer.flush();
  }

private:
  [[nodiscard]] const io::Dataset* second() const { return second_ ? &*second_ : nullptr; }

  /// The file that each pair's `b` is from.
  [[nodiscard]] const io::Dataset& other() const { return second_ ? *second_ : first_; }

  /// The search without --period.
  [[nodiscard]] std::unique_ptr<Search> open_search() {
    std::unique_ptr<Search> search = search_in(space_, first_, second(), std::move(labels_), command_.search);
    if (!command_.skip_adjacent) return search;
    return filtered(std::move(search),
                    [this](Pair faces) { return !share_a_vertex(first_, other(), faces); });
  }

  void stream_periodic(const ImagePairSink& sink) const {
    std::vector<ImagePair<3>> kept;
    const auto without_adjacent = [&](std::span<const ImagePair<3>> pairs) {
      kept.clear();
      for (const ImagePair<3>& pair : pairs)
        if (pair.shift != decltype(pair.shift){} || !share_a_vertex(first_, other(), {pair.a, pair.b}))
          kept.push_back(pair);
      sink(kept);
    };
    stream_in_period(first_, second(), labels_, command_.period, command_.search,
                     command_.skip_adjacent ? without_adjacent : sink);
  }

  const PairsCommand& command_;
  Output& output_;
  Progress& progress_;
  io::Dataset first_;
  std::optional<io::Dataset> second_;
  Space space_;
  Labels labels_;
};

}  // namespace

void run(const PairsCommand& command) {
  check_usage(command);
  Output output(command.output);  // first, so that a bad path fails before the long work
  Progress progress;
  PairsJob job(command, output, progress);
  progress.begin("Searching", "pairs");
  command.count ? job.print_count() : job.print_pairs();
  output.commit();
}

}  // namespace abut::cli
