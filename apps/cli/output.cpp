#include "cli/output.hpp"

#include <cerrno>
#include <optional>
#include <random>
#include <stdexcept>
#include <system_error>
#include <utility>

#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/platform.hpp"
#include "io/platform.hpp"
#include "io/text.hpp"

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

/// The next program would take the file for what its name says.
void refuse_name_of_another_format(const std::string& path) {
  const std::size_t dot = path.rfind('.');
  if (dot == std::string::npos) return;
  const std::string_view extension = std::string_view(path).substr(dot + 1);
  if (io::is_one_of(extension,
                    {"tsv",  "tab",     "json", "jsonl", "ndjson",  "geojson", "xml",  "yaml", "yml",
                     "html", "parquet", "pq",   "arrow", "feather", "orc",     "avro", "xls",  "xlsx",
                     "ods",  "npy",     "npz",  "pkl",   "pickle",  "h5",      "hdf5", "mat",  "rds",
                     "db",   "sqlite",  "gpkg", "shp",   "kml",     "obj",     "stl",  "ply",  "png",
                     "svg",  "pdf",     "gz",   "bz2",   "xz",      "zst",     "zip",  "7z"}))
    throw UsageError(fmt::format(
        "abut writes CSV, and cannot write .{} files; name the output as in -o pairs.csv, and convert that",
        extension));
}

}  // namespace

Output::Output(const std::string& path) : name_(path) {
  refuse_name_of_another_format(path);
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
