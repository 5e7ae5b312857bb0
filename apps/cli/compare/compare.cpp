// abut compare
#include <algorithm>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/compare/measure.hpp"
#include "cli/compare/report.hpp"
#include "cli/compare/workload.hpp"
#include "cli/output.hpp"
#include "cli/progress.hpp"

namespace abut::cli {
namespace {

Workload load(const CompareCommand& command, Progress& progress) {
  if (command.file.empty()) {
    progress.begin("Making the scene");
    return scene_workload(command.scene);
  }
  io::ReadOptions options = command.read;
  options.dimensions = command.scene.dimensions;
  options.keep_ids = false;
  options.wraps = false;  // the methods are compared on one plain search
  io::Dataset dataset = read_with_progress(command.file, options, progress);
  if (options.radius) require_radius_taken(command.file, dataset);
  if (dataset.in_degrees && command.search.margin != 0 && dataset.unit != "deg")
    throw std::runtime_error(
        "beside longitudes and latitudes, compare takes --margin only in degrees; say --unit deg");
  return file_workload(command.file == "-" ? "standard input" : command.file, std::move(dataset));
}

std::vector<Contender> contenders(Options options) {
  std::vector<Contender> all = {{.options = options, .double_loop = true}};
  for (const Method method : all_methods) {
    options.method = method;
    all.push_back({options});
  }
  return all;
}

std::string verdict(const std::vector<Measurement>& measurements) {
  const auto ran = std::ranges::count(measurements, false, &Measurement::skipped);
  if (ran < 2) return "Too few methods ran to check one against another.";
  return fmt::format("All {} methods{} agree on every pair.", ran,
                     ran == std::ssize(measurements) ? "" : " that ran");
}

}  // namespace

void run(const CompareCommand& command) {
  if (command.file.empty() && command.scene.name.empty())
    throw UsageError("compare needs a FILE or --scene NAME");
  if (command.time_limit == 0) throw UsageError("--time-limit must be above 0; inf runs every method");
  Output output(command.output);
  Progress progress;
  const Workload workload = load(command, progress);
  const std::size_t frames = workload.moves ? command.frames : 1;

  std::vector<Measurement> measurements;
  std::vector<std::string> advice;
  for (const Contender& contender : contenders(command.search)) {
    progress.begin(fmt::format("Running {}", contender.name()));
    measurements.push_back(measure(workload, contender, frames, command.time_limit));
    if (const auto text = cell_size_advice(workload, measurements.back(), command.time_limit))
      advice.push_back(*text);
  }
  progress.stop();
  if (const std::optional<std::string> disagreement = find_disagreement(measurements))
    throw std::runtime_error(*disagreement);

  const bool csv = command.csv || command.output.ends_with(".csv");
  std::vector<std::string> remarks = explain_gaps(measurements, frames, command.time_limit);
  remarks.insert(remarks.end(), advice.begin(), advice.end());
  if (csv) {
    output.write(format_csv(workload, measurements));
    for (const std::string& remark : remarks) progress.note(remark);
  } else {
    output.write(format_table(workload, measurements) + verdict(measurements) + '\n');
    for (const std::string& remark : remarks) output.write(remark + '\n');
  }
  output.commit();
}

}  // namespace abut::cli
