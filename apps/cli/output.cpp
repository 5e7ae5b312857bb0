#include "cli/output.hpp"

#include <cerrno>
#include <optional>
#include <random>
#include <stdexcept>
#include <system_error>
#include <utility>

#include <fmt/format.h>

#include "cli/platform.hpp"
#include "io/platform.hpp"

namespace abut::cli {
namespace {

namespace fs = std::filesystem;

std::error_code last_error() { return {errno, std::generic_category()}; }

/// The file to replace: the end of any chain of links, so that the links survive. Nothing for a device,
/// a pipe or an open descriptor, which must be written in place.
std::optional<fs::path> file_to_replace(fs::path path) {
  constexpr int most_links = 40;
  for (int links = 0; links < most_links && !is_special(path); ++links) {
    std::error_code ignored;
    const fs::file_status status = fs::symlink_status(path, ignored);
    if (fs::is_regular_file(status) || status.type() == fs::file_type::not_found) return path;
    if (!fs::is_symlink(status)) break;
    path = path.parent_path() / fs::read_symlink(path);
  }
  return std::nullopt;
}

}  // namespace

Output::Output(const std::string& path) : name_(path) {
  if (path.empty() || path == "-" || path == "/dev/stdout") {
    name_ = "standard output";
    file_ = stdout;
  } else if (const std::optional<fs::path> target = file_to_replace(io::path_named(path))) {
    target_ = *target;
    open_temporary();
  } else {
    file_ = io::open_file(io::path_named(path), "ab");
    if (!file_) fail(last_error());
  }
}

Output::~Output() {
  if (file_ && file_ != stdout) std::fclose(file_);
  std::error_code ignored;
  if (!temporary_.empty()) fs::remove(temporary_, ignored);
  remove_on_interrupt({});
}

void Output::open_temporary() {
  std::error_code ignored;
  const fs::file_status old = fs::status(target_, ignored);
  if (fs::exists(old)) {  // renaming would get round a read-only file's protection
    std::FILE* const probe = io::open_file(target_, "ab");
    if (!probe) fail(last_error());
    std::fclose(probe);
  }

  std::random_device random;
  const fs::path temporary =
      target_.parent_path() / fmt::format(".abut-{:08x}{:08x}.tmp", random(), random());
  remove_on_interrupt(temporary);
  file_ = create_new(temporary);
  if (!file_) fail(last_error());
  temporary_ = temporary;
  if (fs::exists(old)) fs::permissions(temporary_, old.permissions() & fs::perms::all, ignored);
}

void Output::write(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size()) fail(write_error(file_));
}

void Output::commit() {
  if (std::fflush(file_) != 0) fail(write_error(file_));
  if (file_ != stdout && std::fclose(std::exchange(file_, nullptr)) != 0) fail(last_error());
  if (temporary_.empty()) return;
  std::error_code error;
  fs::rename(temporary_, target_, error);
  if (error) fail(error);
  temporary_.clear();
}

bool Output::is_terminal() const { return cli::is_terminal(file_); }

void Output::fail(std::error_code error) const {
  if (error == std::errc::broken_pipe) throw ClosedPipe();
  throw std::runtime_error(fmt::format("cannot write to {}: {}", name_, error.message()));
}

}  // namespace abut::cli
