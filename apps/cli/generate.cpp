// abut generate
#include <span>

#include <fmt/compile.h>
#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/progress.hpp"

namespace abut::cli {
namespace {

/// Each float is written as the double that equals it. Its own shortest form would keep the pairs, but
/// move the box a little when read as a double, and so change what a margin finds.
template <std::size_t D>
void write_boxes(std::span<const Box<D>> boxes, Output& output, Progress& progress) {
  if (output.is_terminal()) progress.stop();
  progress.begin("Writing", "boxes");
  output.write(D == 2 ? "xmin,ymin,xmax,ymax\n" : "xmin,ymin,zmin,xmax,ymax,zmax\n");

  fmt::memory_buffer line;
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    line.clear();
    for (const auto& corner : {boxes[i].min, boxes[i].max})
      for (const double coordinate : corner)
        fmt::format_to(fmt::appender(line), FMT_COMPILE("{},"), coordinate);
    line[line.size() - 1] = '\n';
    output.write({line.data(), line.size()});
    progress.set_count(i);
  }
}

}  // namespace

void run(const GenerateCommand& command) {
  const std::size_t dimensions = dimensions_of(command.scene);
  Output output(command.output);
  Progress progress;
  progress.begin("Making the scene");
  if (dimensions == 2)
    write_boxes<2>(make_scene<2>(command.scene).boxes, output, progress);
  else
    write_boxes<3>(make_scene<3>(command.scene).boxes, output, progress);
  output.commit();
}

}  // namespace abut::cli
