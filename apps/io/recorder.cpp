#include "io/recorder.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

#include <fmt/format.h>

#include "io/text.hpp"

namespace abut::io {

void Recorder::add_without_geometry() {
  if (records_ == shape_count_) first_line_without_geometry_ = input_.line();
  count_record();
}

void Recorder::note(std::string_view topic, std::size_t line, std::string_view text) {
  if (std::ranges::find(topics_, topic) != topics_.end()) return;
  topics_.emplace_back(topic);
  dataset_.notes.push_back(input_.message(line, text));
}

Dataset Recorder::finish() {
  if (records_ != shape_count_)
    note("no geometry", first_line_without_geometry_,
         fmt::format("a record without geometry pairs with nothing ({} in all)", records_ - shape_count_));
  if (id_count_ != 0 && id_count_ != shape_count_) {
    while (dataset_.ids.size() < shape_count_) dataset_.ids.push_back({});
    note("no id", 0,
         fmt::format("a record without an id is named by its number ({} in all)", shape_count_ - id_count_));
  }
  return std::move(dataset_);
}

void Recorder::refuse_more() const {
  input_.fail(fmt::format("the file has more than the limit of {} records", limits::records));
}

// Most files need no list of numbers or of ids, so each is filled in only once a record calls for it.

void Recorder::add_number() {
  auto& numbers = dataset_.numbers;
  while (numbers.size() < shape_count_) numbers.push_back(static_cast<std::uint32_t>(numbers.size()));
  numbers.push_back(static_cast<std::uint32_t>(records_));
}

void Recorder::add_id(std::string_view id) {
  while (dataset_.ids.size() < shape_count_) dataset_.ids.push_back({});
  add_text(dataset_.ids, id);
  ++id_count_;
}

void Recorder::add_text(TextColumn& column, std::string_view text) {
  if (is_utf8(text)) return column.push_back(text);
  note("encoding", input_.line(),
       "the text is not UTF-8, and is read as Windows-1252; if names look wrong, save the file as UTF-8");
  column.push_back(to_utf8(text));
}

}  // namespace abut::io
