// One reader for each format, and how to tell the formats apart by a file's first window.
#pragma once

#include <array>
#include <string_view>

#include "io/dataset.hpp"
#include "io/input.hpp"
#include "io/read.hpp"

namespace abut::io {

/// The members or columns that may say which image a box is in, the surest first.
inline constexpr auto names_of_an_image = std::to_array<std::string_view>(
    {"image_id", "imageid", "img_id", "file_name", "filename", "image", "image_name", "image_path"});

bool looks_like_json(std::string_view text);
bool looks_like_coco(std::string_view json);
bool looks_like_obj(std::string_view text);
bool looks_like_ply(std::string_view text);
bool looks_like_stl(std::string_view text);
bool has_length_of_binary_stl(const Input& input);
bool looks_like_binary_stl(const Input& input, bool is_said_to_be);
bool has_usable_header(const Input& input, const ReadOptions& options);

Dataset read_geojson(Input& input, const ReadOptions& options);
Dataset read_coco(Input& input, const ReadOptions& options);
Dataset read_obj(Input& input, const ReadOptions& options);
Dataset read_ply(Input& input, const ReadOptions& options);
Dataset read_ascii_stl(Input& input, const ReadOptions& options);
Dataset read_binary_stl(Input& input, const ReadOptions& options);
Dataset read_table(Input& input, const ReadOptions& options);

/// Whichever of them suits.
Dataset read_any(Input& input, const ReadOptions& options);

}  // namespace abut::io
