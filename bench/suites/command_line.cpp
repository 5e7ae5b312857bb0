// The abut command on a large CSV, against a program that only reads it.
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <filesystem>
#include <stdexcept>

#include <abut/find_pairs.hpp>

#include "harness/cases.hpp"
#include "harness/clock.hpp"
#include "harness/race.hpp"
#include "scenes/scenes.hpp"
#include "suites/suites.hpp"

namespace abut::bench {
namespace {

struct TemporaryFile {
  std::filesystem::path path;

  ~TemporaryFile() {
    std::error_code ignored;
    std::filesystem::remove(path, ignored);
  }
};

std::string for_shell(const std::filesystem::path& path) {
  std::string word = "'";
  for (const char c : path.string()) word += c == '\'' ? "'\\''" : std::string(1, c);
  return word + "'";
}

/// What the command prints. Throws std::runtime_error if it fails.
std::string output_of(const std::string& command) {
  std::FILE* const pipe = popen(command.c_str(), "r");
  if (pipe == nullptr) throw std::runtime_error("cannot start: " + command);
  std::string output;
  for (int c = 0; (c = std::fgetc(pipe)) != EOF;) output += static_cast<char>(c);
  if (pclose(pipe) != 0) throw std::runtime_error("failed: " + command);
  return output;
}

/// Runs the command once, which warms the page cache, and checks its output if any is expected.
Entrant enter_command(const std::string& command, const std::string& expected, std::size_t runs) {
  if (const std::string output = output_of(command); !expected.empty() && output != expected + "\n")
    throw std::runtime_error(fmt::format("{} should print {}, but printed {}", command, expected, output));
  return {command, [command] { return Lap{1, seconds_in(Clock::wall, [&] { output_of(command); })}; }, runs};
}

template <std::size_t D>
void race_commands(const std::filesystem::path& program, const Settings& settings, Table& table,
                   Summary& costs) {
  const std::size_t n = settings.size(1'000'000), runs = settings.quick ? 1 : 8;
  const std::string name = case_name("uniform", D, n);
  if (!settings.wants_case(name)) return;
  show_progress(name);
  const TemporaryFile csv{settings.output / fmt::format("input-{}.csv", getpid())};
  const std::string abut = for_shell(program), file = for_shell(csv.path);
  output_of(fmt::format("{} generate --scene uniform -n {} --dim {} > {}", abut, n, D, file));

  const std::string pairs = std::to_string(find_pairs(scenes::make<D>("uniform", n).boxes).size());
  const std::string count = fmt::format("{} pairs {} --count", abut, file);
  const std::vector<Timing> timings =
      race({enter_command("wc -w " + file, "", runs), enter_command(count, pairs, runs),
            enter_command(count + " --threads 1", pairs, runs)});
  const double cost = timings[1].mean() / timings[0].mean();
  table.add({name, static_cast<double>(std::filesystem::file_size(csv.path)) / 1e6, timings[0].mean_ms(),
             timings[1].mean_ms(), Entry::ratio(cost), timings[2].mean_ms(),
             Entry::ratio(timings[2].mean() / timings[0].mean())});
  costs.add(name, cost);
}

}  // namespace

void run_command_line(const Settings& settings, Report& report) {
  const std::filesystem::path program = ABUT_COMMAND;
  if (program.empty()) return report.heading("cli", "Skipped: this build has ABUT_BUILD_CLI off.");
  Table table{
      {"case", "file MB", "wc -w ms", "abut ms", "against wc", "one thread ms", "one thread against wc"}};
  Summary costs;
  race_commands<2>(program, settings, table, costs);
  race_commands<3>(program, settings, table, costs);
  if (table.rows.empty()) return;

  report.heading("cli",
                 "`abut pairs --count` on a generated CSV against `wc -w`, by the wall clock, with the file "
                 "in the page cache.");
  report.table("cli", table);
  report.at_most("abut pairs --count against wc -w, worst (" + costs.highest().name + ")",
                 costs.highest().value, 3);
}

}  // namespace abut::bench
