// The abut command: runs what the arguments ask for, and turns failures into messages and exit statuses.
#include <cstdio>
#include <exception>
#include <new>
#include <variant>

#include "cli/arguments.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "cli/platform.hpp"
#include "io/platform.hpp"

namespace abut::cli {
namespace {

enum ExitStatus { success = 0, failure = 1, bad_usage = 2 };

void run(const PrintCommand& command) {
  Output output("");
  output.write(command.text);
  output.commit();
}

ExitStatus run_program(int argc, const char* const* argv) {
  try {
    prepare_process();
    std::visit([](const auto& command) { run(command); }, parse_arguments(io::program_arguments(argc, argv)));
    return success;
  } catch (const ClosedPipe&) {
    return success;
  } catch (const UsageError& error) {
    std::fprintf(stderr, "abut: %s\nSee abut --help, or abut COMMAND --help.\n", error.what());
    return bad_usage;
  } catch (const std::bad_alloc&) {
    std::fputs("abut: out of memory\n", stderr);
    return failure;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "abut: %s\n", error.what());
    return failure;
  }
}

}  // namespace
}  // namespace abut::cli

int main(int argc, char** argv) { return abut::cli::run_program(argc, argv); }
