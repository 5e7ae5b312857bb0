// The rest of `frames`: the heap bytes of a World in use.
#include <optional>

#include "frames/scenarios.hpp"
#include "frames/world_engine.hpp"
#include "harness/cases.hpp"
#include "harness/memory.hpp"
#include "suites/suites.hpp"

namespace abut::bench {
namespace {

template <std::size_t D>
void weigh_world(std::string_view scene, const Settings& settings, Table& table) {
  const std::size_t n = settings.size(100'000);
  const std::string name = case_name(scene, D, n);
  if (!settings.wants_case(name)) return;
  show_progress(name + ": memory");
  const Script<D> script = scene_with_rays<D>(scene, n);
  Frame<D> frame;
  script.advance(frame);  // the frame's own memory is not to be counted

  std::optional<WorldEngine<D>> engine;
  const HeapUse use = heap_use_of([&] {
    engine.emplace(script);
    for (std::size_t i = 0; i < settings.frames_or(30); ++i) {
      engine->play(frame);
      script.advance(frame);
    }
  });
  const auto per_object = [&](std::size_t bytes) {
    return static_cast<double>(bytes) / static_cast<double>(n) - sizeof(Id);  // the Ids are the caller's
  };
  table.add({name, per_object(use.kept), per_object(use.peak)});
}

}  // namespace

void run_world_memory(const Settings& settings, Report& report) {
  Table table{{"case", "bytes an object", "at the peak"}};
  for (const std::string_view scene : {"level", "uniform"}) {
    weigh_world<2>(scene, settings, table);
    weigh_world<3>(scene, settings, table);
  }
  if (table.rows.empty()) return;

  report.heading("frames: memory", "A World's heap bytes, after frames with a step and 50 rays each.");
  report.table("frames-memory", table);
}

}  // namespace abut::bench
