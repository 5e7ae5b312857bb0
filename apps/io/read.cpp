#include "io/read.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <system_error>

#include <fmt/format.h>

#include "io/foreign.hpp"
#include "io/formats.hpp"
#include "io/globe.hpp"
#include "io/platform.hpp"
#include "io/text.hpp"

namespace abut::io {
namespace {

std::string_view extension_of(std::string_view name) { return name.substr(name.rfind('.') + 1); }

/// Zero bytes are let through as padding at the end, as long as a first line comes before them.
bool is_binary(std::string_view bytes) {
  constexpr std::size_t bytes_looked_at = 4096;
  constexpr std::ptrdiff_t most_stray_controls = 8;
  std::string_view start = bytes.substr(0, bytes_looked_at);
  const auto is_control = [](char c) { return byte(c) < '\t'; };
  return std::ranges::count_if(trim(start), is_control) > most_stray_controls ||
         std::ranges::count(take_line(start), '\0') > 0;
}

/// The content decides. The extension only chooses whose error an unrecognisable file gets.
Format detect_format(const Input& input, const ReadOptions& options) {
  if (looks_like_json(input.text())) return looks_like_coco(input.text()) ? Format::coco : Format::geojson;
  if (looks_like_stl(input.text())) return Format::stl;
  if (looks_like_obj(input.text())) return Format::obj;

  const std::string_view extension = extension_of(input.name());
  const Format named = is_one_of(extension, {"json", "geojson"}) ? Format::geojson
                       : is_one_of(extension, {"obj"})           ? Format::obj
                       : is_one_of(extension, {"stl"})           ? Format::stl
                       : is_one_of(extension, {"ply"})           ? Format::ply
                                                                 : Format::table;
  return named == Format::table || !options.columns.empty() || has_usable_header(input, options)
             ? Format::table
             : named;
}

/// Whatever does read as a table is one. Otherwise the name of its format is more use than the table's error.
Dataset read_table_or_advise(Input& input, const ReadOptions& options) {
  const bool has_wkt = holds_wkt(input.text()), has_outlines = has_wkt && holds_wkt_outline(input.text());
  std::string advice = advice_on_text(input.text(), input.name());
  if (advice.empty() && has_wkt && !has_usable_header(input, options))
    advice = advice_on_wkt(input.text(), input.name());
  const std::string advice_on_outlines = has_outlines ? advice_on_wkt(input.text(), input.name()) : "";
  try {
    Dataset dataset = read_table(input, options);
    if (has_wkt && dataset.columns != Dataset::Columns::used) {
      if (has_outlines && !options.radius && dataset.has_only_points())
        input.fail_at(0,
                      advice_on_outlines + "; or choose its points with --columns, as in --columns lon,lat");
      dataset.notes.push_back(
          input.message(0, "a column of WKT is ignored, and the shapes are read from other columns"));
    }
    return dataset;
  } catch (const ReadError&) {
    if (advice.empty() || options.format == Format::table) throw;
    input.fail_at(0, advice);
  }
}

Dataset read_in_its_format(Input& input, const ReadOptions& options) {
  const auto may_be = [&](Format format) {
    return options.format == Format::detect || options.format == format;
  };
  if (!has_length_of_binary_stl(input))
    if (const std::string advice = advice_on_binary(input.text(), input.name()); !advice.empty())
      input.fail_at(0, advice);
  // The header of a PLY file is ASCII, whatever --encoding says of other files, and binary data may follow.
  const bool is_ply = looks_like_ply(input.text());
  const bool is_said_to_be_stl =
      options.format == Format::stl || is_one_of(extension_of(input.name()), {"stl"});
  if (may_be(Format::stl) && !is_ply &&
      looks_like_binary_stl(input, is_said_to_be_stl && options.encoding.empty()))
    return read_binary_stl(input, options);

  input.treat_as_text(is_ply ? "" : options.encoding);
  if (may_be(Format::ply) && looks_like_ply(input.text())) return read_ply(input, options);
  if (is_binary(input.text()))
    input.fail_at(0,
                  "this is a binary file, but not a whole STL or PLY; if it is text with no byte-order mark, "
                  "name its encoding, as in --encoding utf-16le");
  if (input.reaches_end() && trim(input.text()).empty()) input.fail_at(0, "the file is empty");

  switch (options.format == Format::detect ? detect_format(input, options) : options.format) {
    case Format::geojson:
      return read_geojson(input, options);
    case Format::coco:
      return read_coco(input, options);
    case Format::obj:
      return read_obj(input, options);
    case Format::stl:
      return read_ascii_stl(input, options);
    case Format::ply:
      return read_ply(input, options);
    default:
      return read_table_or_advise(input, options);
  }
}

template <std::size_t D>
void give_radius(const Input& input, double radius, Dataset& dataset) {
  const auto& boxes = std::get<std::vector<Box<D, double>>>(dataset.shapes);
  std::vector<Sphere<D, double>> spheres;
  spheres.reserve(boxes.size());
  for (const Box<D, double>& box : boxes)
    if (!valid(spheres.emplace_back(Sphere<D, double>{box.min, radius})))
      input.fail_at(
          0, fmt::format("with --radius, the point {} is beyond 1e150, the limit for a circle or a sphere",
                         in_quotes(dataset.name(spheres.size() - 1))));
  dataset.shapes = std::move(spheres);
  dataset.took_radius = true;
  if (dataset.in_degrees && dataset.size() != 0 && radius != 0 && dataset.unit.empty())
    input.fail_at(0, needs_a_unit("--radius"));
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
  Dataset dataset = read_in_its_format(input, options);
  if (options.radius && !dataset.is_mesh && dataset.has_only_points())
    (dataset.dimensions() == 2 ? give_radius<2> : give_radius<3>)(input, *options.radius, dataset);
  if (!options.wraps && dataset.in_degrees && dataset.has_spheres() && is_length(dataset.unit))
    input.fail_at(0, fmt::format("a radius in {} runs over the Earth, which only abut pairs searches, and "
                                 "not with --period; give it in degrees, with --unit deg",
                                 dataset.unit));
  return dataset;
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
