#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "io/dataset.hpp"
#include "io/input.hpp"
#include "io/read.hpp"

namespace abut::io {

/// Builds a Dataset record by record, so that every format numbers and names its records alike.
class Recorder {
public:
  Recorder(const Input& input, const ReadOptions& options)
      : input_(input), keep_ids_(options.keep_ids), keep_groups_(!options.group_by.empty()) {}

  /// The first call decides the file's kind of shape.
  template <class Shape>
  std::vector<Shape>& shapes() {
    auto* const list = std::get_if<std::vector<Shape>>(&dataset_.shapes);
    return list ? *list : dataset_.shapes.emplace<std::vector<Shape>>();
  }

  template <class Shape>
  void add(const Shape& shape, std::string_view id, std::string_view group) {
    if (records_ != shape_count_) add_number();
    count_record();
    shapes<Shape>().push_back(shape);
    if (keep_ids_ && !id.empty()) add_id(id);
    if (keep_groups_) add_text(dataset_.groups, group);
    ++shape_count_;
  }

  void add_without_geometry(std::string_view what = "a record without geometry");

  /// Tells the user of something assumed.
  void note(std::size_t line, std::string_view text) { dataset_.notes.push_back(input_.message(line, text)); }

  /// Tells of something that may recur. The first `text` on each `topic` is kept, and followed by the count.
  void tally(std::string_view topic, std::size_t line, std::string_view text);

  /// For what a reader learns of the file as a whole.
  [[nodiscard]] Dataset& dataset() { return dataset_; }

  [[nodiscard]] std::size_t records() const { return records_; }
  [[nodiscard]] Dataset finish();

private:
  struct Tally {
    std::string topic;
    std::size_t note, count;
  };

  void count_record() {
    if (++records_ > limits::records) refuse_more();
  }
  [[noreturn]] void refuse_more() const;
  void add_number();
  void add_id(std::string_view id);
  void add_text(TextColumn& column, std::string_view text);

  const Input& input_;
  bool keep_ids_, keep_groups_;
  Dataset dataset_;
  std::size_t records_ = 0, shape_count_ = 0, id_count_ = 0;
  std::vector<Tally> tallies_;
};

}  // namespace abut::io
