#include "io/read.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <system_error>

#include "io/formats.hpp"
#include "io/platform.hpp"
#include "io/text.hpp"

namespace abut::io {
namespace {

void require_text(const Input& input) {
  const std::string_view start = input.text().substr(0, 4096);
  if (start.starts_with("PK\3\4") || start.starts_with("\xD0\xCF\x11\xE0"))
    input.fail_at(0, "this is a workbook or a zip archive; save the sheet as CSV, or unpack the archive");
  if (start.starts_with("\x1F\x8B"))
    input.fail_at(0, "this is compressed; unpack it, as in: gzip -dc FILE | abut pairs -");
  // Padding made of zero bytes is let through, as long as it comes after a first line.
  const auto is_control = [](char c) { return c > 0 && c < '\t'; };
  std::string_view rest = start;
  if (std::ranges::count(take_line(rest), '\0') > 0 || std::ranges::count_if(start, is_control) > 8)
    input.fail_at(0, "this is a binary file, and not a table, a Wavefront OBJ or GeoJSON");
  if (input.reaches_end() && trim(input.text()).empty()) input.fail_at(0, "the file is empty");
}

/// The content decides. The extension only chooses whose error an unrecognisable file gets.
Format detect_format(const Input& input, const ReadOptions& options) {
  if (looks_like_json(input.text())) return Format::geojson;
  if (looks_like_obj(input.text())) return Format::obj;

  const std::string_view extension = std::string_view(input.name()).substr(input.name().rfind('.') + 1);
  const bool obj = is_one_of(extension, {"obj"}), json = is_one_of(extension, {"json", "geojson"});
  if ((!obj && !json) || looks_like_table(input, options)) return Format::table;
  return obj ? Format::obj : Format::geojson;
}

[[noreturn]] void fail_with_errno(const std::string& name, const char* action) {
  const std::string cause = std::generic_category().message(errno);
  throw ReadError(name + ": cannot " + action + " it: " + cause);
}

struct CloseFile {
  void operator()(std::FILE* file) const {
    if (file != stdin) std::fclose(file);
  }
};

std::uint64_t size_if_known(const std::string& path) {
  std::error_code unknown;
  const std::uint64_t size = std::filesystem::file_size(path_named(path), unknown);
  return unknown ? 0 : size;
}

}  // namespace

Dataset read_any(Input& input, const ReadOptions& options) {
  require_text(input);
  const Format format = options.format == Format::detect ? detect_format(input, options) : options.format;
  if (format == Format::geojson) return read_geojson(input, options);
  if (format == Format::obj) return read_obj(input, options);
  return read_table(input, options);
}

Dataset read_file(const std::string& path, const ReadOptions& options) {
  const bool standard = path == "-";
  const std::string name = standard ? "standard input" : path;
  const std::unique_ptr<std::FILE, CloseFile> file(standard ? binary_standard_input()
                                                            : open_file(path_named(path), "rb"));
  if (!file) fail_with_errno(name, "open");

  std::uint64_t total = 0;
  const auto source = [&](char* buffer, std::size_t size) {
    const std::size_t loaded = std::fread(buffer, 1, size, file.get());
    if (std::ferror(file.get())) fail_with_errno(name, "read");
    total += loaded;
    if (options.on_progress) options.on_progress(total);
    return loaded;
  };
  Input input(name, source, standard ? 0 : size_if_known(path));
  return read_any(input, options);
}

Dataset read_bytes(std::string_view bytes, const std::string& name, const ReadOptions& options) {
  Input input = Input::over(bytes, name);
  return read_any(input, options);
}

}  // namespace abut::io
