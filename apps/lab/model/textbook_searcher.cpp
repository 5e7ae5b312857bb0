#include <algorithm>
#include <any>
#include <unordered_map>
#include <utility>

#include "lab/model/observer.hpp"
#include "lab/model/regions.hpp"
#include "lab/model/searcher.hpp"
#include "measuring/clocks.hpp"

namespace abut::lab {
namespace {

class TextbookSearcher final : public Searcher {
public:
  using Function = void (*)(textbook::Search&, textbook::Show&);

  TextbookSearcher(Settings settings, Function method) : settings_(settings), method_(method) {}

  std::optional<Measurement> measure(const Moment& moment, const Sink& sink) override {
    TextbookRun run = search(moment, {.go_on = [&] { return sink({}); }});
    if (!run.mistake.empty()) return Measurement{.stats = run.stats, .mistake = run.mistake};
    if (!run.finished || !sink(run.reported)) return std::nullopt;
    return Measurement{run.stats, run.seconds, run.sorted_from_scratch,
                       find_faults(std::move(run.reported), moment.now->shapes)};
  }

  void candidates(const Moment& moment, const Sink& sink) override {
    std::vector<Pair> tested;
    const auto pass_on = [&] { return sink(std::exchange(tested, {})); };
    search(moment, {.go_on = pass_on, .candidate = [&](Pair pair) { tested.push_back(pair); }});
    pass_on();
  }

  std::vector<Region> regions(const Moment& moment) override {
    const Structure structure = lesson_of(settings_.method).structure;
    if (structure != Structure::grid && structure != Structure::tree) return {};
    const Projection& projection = moment.now->projection;
    const textbook::Grid grid = input_for(*moment.now).grid;

    std::vector<Region> regions;
    std::unordered_map<int, std::size_t> region_of_cell;
    const auto collect = [&](const Step& step) {
      if (step.action == Action::square) regions.push_back({projection.lift(rect_of(step.box)), step.a});
      if (step.action != Action::file) return;
      const auto [cell, is_new] = region_of_cell.try_emplace(step.c * grid.columns + step.b, regions.size());
      if (is_new) regions.push_back({projection.lift(rect_of(grid, step.b, step.c))});
      ++regions[cell->second].load;
    };
    search(moment, {.shown = collect});
    sort_outermost_first(regions);
    return regions;
  }

  std::shared_ptr<const Trace> trace(const Moment& moment, const Sink& sink) override {
    auto trace = std::make_shared<Trace>();
    search(moment, {.go_on = [&] { return sink({}); }, .trace = trace.get()});
    return trace;
  }

private:
  [[nodiscard]] TextbookInput input_for(const Snapshot& snapshot) const {
    return {snapshot, settings_.cell_size, settings_.bugs};
  }

  TextbookRun search(const Moment& moment, const Watch& watch) {
    std::any kept;
    if (moment.before && remembers_) {
      const TextbookRun before = run(*moment.before, kept, {.go_on = watch.go_on});
      if (before.finished) remembers_ = kept.has_value();
    }
    return run(*moment.now, kept, watch);
  }

  TextbookRun run(const Snapshot& snapshot, std::any& kept, Watch watch) const {
    const TextbookInput input = input_for(snapshot);
    watch.go_on = [go_on = watch.go_on, stopwatch = measuring::Stopwatch()] {
      return (!go_on || go_on()) && stopwatch.seconds() < hopeless_search;
    };
    return textbook::Observer::run(method_, input, kept, watch);
  }

  Settings settings_;
  Function method_;
  bool remembers_ = !tests_every_pair(settings_.method);  // until it proves not to
};

}  // namespace

std::unique_ptr<Searcher> make_textbook_searcher(Settings settings,
                                                 void (*method)(textbook::Search&, textbook::Show&)) {
  return std::make_unique<TextbookSearcher>(settings, method);
}

}  // namespace abut::lab
