#include "cli/output.hpp"

#include <cerrno>
#include <optional>
#include <random>
#include <stdexcept>
#include <system_error>
#include <utility>

#include <fmt/core.h>

#include "cli/platform.hpp"

namespace abut::cli {
namespace {

namespace fs = std::filesystem;

std::error_code last_error() { return {errno, std::generic_category()}; }

/// Whether the path stands for a file that is already open, as /dev/stdout's target does.
bool is_descriptor(const fs::path& path) {
  std::error_code ignored;
  const std::string folder = fs::weakly_canonical(path.parent_path(), ignored).string();
  return folder == "/dev/fd" || folder.starts_with("/proc/");
}

/// The file to replace: the end of any chain of links, so that the links survive. Nothing for a device,
/// a pipe or an open descriptor, which must be written in place.
std::optional<fs::path> file_to_replace(fs::path path) {
  constexpr int most_links = 40;
  for (int links = 0; links < most_links && !is_descriptor(path); ++links) {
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
  } else if (const std::optional<fs::path> target = file_to_replace(path)) {
    target_ = *target;
    open_temporary();
  } else {
    file_ = std::fopen(path.c_str(), "ab");
    if (!file_) fail(last_error());
  }
}

Output::~Output() {
  if (file_ && file_ != stdout) std::fclose(file_);
  std::error_code ignored;
  if (!temporary_.empty()) fs::remove(temporary_, ignored);
  remove_on_interrupt("");
}

void Output::open_temporary() {
  std::error_code ignored;
  const fs::file_status old = fs::status(target_, ignored);
  if (fs::exists(old)) {  // renaming would get round a read-only file's protection
    std::FILE* const probe = std::fopen(target_.string().c_str(), "ab");
    if (!probe) fail(last_error());
    std::fclose(probe);
  }

  std::random_device random;
  const fs::path temporary =
      target_.parent_path() / fmt::format(".abut-{:08x}{:08x}.tmp", random(), random());
  remove_on_interrupt(temporary.string());
  file_ = std::fopen(temporary.string().c_str(), "wbx");
  if (!file_) fail(last_error());
  temporary_ = temporary;
  if (fs::exists(old)) fs::permissions(temporary_, old.permissions() & fs::perms::all, ignored);
}

void Output::write(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_) != bytes.size()) fail(last_error());
}

void Output::commit() {
  if (std::fflush(file_) != 0) fail(last_error());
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
