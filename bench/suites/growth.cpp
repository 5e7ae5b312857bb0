// How time and memory grow with the number of boxes, on one thread and on all.
#include <fmt/format.h>

#include <deque>
#include <thread>

#include "contestants/finder.hpp"
#include "harness/cases.hpp"
#include "harness/memory.hpp"
#include "harness/player.hpp"
#include "suites/suites.hpp"

namespace abut::bench {
namespace {

constexpr std::array<std::size_t, 5> sizes = {1000, 10'000, 100'000, 1'000'000, 10'000'000};
constexpr std::size_t hundred_thousand = 2, million = 3;  // places in `sizes`

struct Row {
  std::string name;  ///< Empty if this size was not asked for.
  double n = unmeasured, pairs = unmeasured;
  double find_bytes = unmeasured, count_bytes = unmeasured;
  Timing one_thread, all_threads;

  [[nodiscard]] double per_box(const Timing& timing) const { return timing.mean() * 1e9 / n; }
  [[nodiscard]] double speed_up() const { return one_thread.mean() / all_threads.mean(); }
};

using Rows = std::array<Row, sizes.size()>;

template <std::size_t D>
void weigh(const std::vector<Box<D>>& boxes, Row& row) {
  const auto peak_per_box = [&](auto search) {
    return static_cast<double>(heap_use_of([&] { search(PairFinder<D>()); }).peak) / row.n;
  };
  row.n = static_cast<double>(boxes.size());
  row.count_bytes =
      peak_per_box([&](PairFinder<D> finder) { row.pairs = static_cast<double>(finder.count(boxes)); });
  row.find_bytes =
      peak_per_box([&](PairFinder<D> finder) { finder.find(boxes); }) - sizeof(Pair) * row.pairs / row.n;
}

template <std::size_t D>
Rows race_sizes(const Settings& settings) {
  Rows rows;
  std::deque<Referee> referees;
  std::vector<Entrant> entrants;
  std::vector<Timing*> places;
  const auto race_entered = [&] {
    const std::vector<Timing> timings = race(entrants);
    for (std::size_t i = 0; i < timings.size(); ++i) *places[i] = timings[i];
    entrants.clear();
    places.clear();
  };

  for (std::size_t s = 0; s < sizes.size(); ++s) {
    const std::size_t n = settings.quick ? sizes[s] / 200 : sizes[s];
    const std::string name = case_name("uniform", D, n);
    if (!settings.wants_case(name)) continue;
    show_progress(name);
    Row& row = rows[s];
    row.name = name;
    const auto scene = scenes::make<D>("uniform", n);
    weigh(scene.boxes, row);

    Referee& referee = referees.emplace_back(name);
    for (const unsigned threads : {1, 0}) {
      if (s > million) race_entered();  // the largest run alone, to halve the memory that they need
      const Rules rules{.frames = settings.frames_for(n),
                        .warm_up = 2,
                        .patience = 3,
                        .clock = threads == 1 ? Clock::thread : Clock::wall};
      entrants.push_back(enter(threads == 1 ? "one thread" : "all threads",
                               make_finder<D>({.threads = threads}), scene, referee, rules));
      places.push_back(threads == 1 ? &row.one_thread : &row.all_threads);
    }
  }
  race_entered();
  return rows;
}

void report_goals(const Rows& rows, const char* dimension, Report& report) {
  const Row &small = rows[hundred_thousand], &large = rows[million];
  report.at_most(fmt::format("time per box, {} against {}", large.name, small.name),
                 large.per_box(large.one_thread) / small.per_box(small.one_thread), 1.6);
  if (const unsigned cores = std::thread::hardware_concurrency(); cores > 1)
    report.at_least(fmt::format("{} threads against one, {}", cores, large.name), large.speed_up(), 1.6);

  Summary bytes;  // below 100,000 boxes the fixed buffers count for more than the boxes
  for (std::size_t s = hundred_thousand; s < rows.size(); ++s) bytes.add(rows[s].name, rows[s].find_bytes);
  report.at_most(
      fmt::format("working memory a box in {}, worst from 100,000 up ({})", dimension, bytes.highest().name),
      bytes.highest().value, 128, " bytes");
}

}  // namespace

void run_growth(const Settings& settings, Report& report) {
  const Rows flat = race_sizes<2>(settings), solid = race_sizes<3>(settings);
  Table table{{"case", "boxes", "pairs", "one thread ms", "ns a box", "all threads ms", "speed-up",
               "find bytes a box", "count bytes a box"}};
  for (const Rows* rows : {&flat, &solid})
    for (const Row& row : *rows)
      if (!row.name.empty())
        table.add({row.name, Entry::count(static_cast<std::uint64_t>(row.n)),
                   Entry::count(static_cast<std::uint64_t>(row.pairs)), row.one_thread.mean_ms(),
                   row.per_box(row.one_thread), row.all_threads.mean_ms(), Entry::ratio(row.speed_up()),
                   row.find_bytes, row.count_bytes});
  if (table.rows.empty()) return;

  report.heading("growth",
                 "PairFinder::find on `uniform`. The bytes are a new finder's peak on one thread, beside its "
                 "input and 8 bytes a pair; `count` shows the peak with no pairs to store.");
  report.table("growth", table);
  report_goals(flat, "2D", report);
  report_goals(solid, "3D", report);
}

}  // namespace abut::bench
