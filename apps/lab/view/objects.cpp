#include "lab/view/objects.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <vector>

#include "lab/view/structure.hpp"
#include "lab/view/theme.hpp"

namespace abut::lab {
namespace {

using window::Mesh;

// Limits on the objects in view.
constexpr std::size_t most_smooth = 2'500, most_shapes = 20'000;
constexpr std::size_t most_overlaps_marked = 10'000, most_hover_lines = 500;

/// In pixels: nothing is drawn smaller, so that points and distant objects can be seen.
constexpr float smallest_radius = 1.25F;

struct Segment {
  Pixel from, to;
};

class Painter {
public:
  Painter(Mesh& mesh, const Frame& frame, const Camera& camera)
      : mesh_(mesh),
        frame_(frame),
        snapshot_(*frame.snapshot),
        camera_(camera),
        view_(camera.view()),
        round_(is_round(snapshot_.shapes)) {}

  void everything() {
    std::vector<std::uint32_t> visible;
    for (std::uint32_t object = 0; object < snapshot_.size(); ++object)
      if (meets(snapshot_.outlines[object], view_)) visible.push_back(object);

    candidate_lines();
    if (visible.size() > most_shapes) return dots(visible);
    mesh_.set_smooth(visible.size() <= most_smooth);
    weigh_fill(visible);
    for (const std::uint32_t object : visible) shape(object);
    if (frame_.search) overlaps(frame_.search->overlaps.kept());
  }

  void hovered() {
    const Hover& hover = *frame_.hover;
    if (hover.candidates) {
      const std::vector<std::uint32_t>& others = *hover.candidates;
      const Color color = colors::hover.faded(others.size() > 60 ? 0.22F : 0.75F);
      for (std::size_t i = 0; i < others.size(); i += others.size() / most_hover_lines + 1) {
        if (const auto line = segment({hover.object, others[i]})) mesh_.line(line->from, line->to, color);
        outline(others[i], 1.5F, color, 1);
      }
    }
    outline(hover.object, 3, colors::hover, 2);
  }

private:
  [[nodiscard]] std::optional<Segment> segment(Point from, Point to) const {
    if (!camera_.clip(from, to)) return std::nullopt;
    return Segment{camera_.to_pixel(from), camera_.to_pixel(to)};
  }
  [[nodiscard]] std::optional<Segment> segment(Pair pair) const {
    return segment(snapshot_.anchor(pair.a), snapshot_.anchor(pair.b));
  }
  [[nodiscard]] float pixels(double length) const {
    return static_cast<float>(length * camera_.pixels_per_unit());
  }
  [[nodiscard]] bool overlapping(std::size_t object) const {
    return frame_.search && frame_.search->overlapping[object];
  }
  [[nodiscard]] float stage_pixels() const { return camera_.stage().width() * camera_.stage().height(); }

  [[nodiscard]] Area visible_area(const Rect& rect) const {
    const Area area = camera_.to_area(rect);
    const Pixel half{std::max(area.width() / 2, smallest_radius),
                     std::max(area.height() / 2, smallest_radius)};
    return {area.centre() - half, area.centre() + half};
  }

  /// The more ink the lines take, the fainter each is, so that the objects stay in front.
  void candidate_lines() {
    std::vector<Segment> lines;
    float ink = 0;
    for (const Pair pair : frame_.lines) {
      if (const auto line = segment(pair)) {
        lines.push_back(*line);
        ink += std::hypot(line->to.x - line->from.x, line->to.y - line->from.y);
      }
    }
    const float opacity = std::clamp(0.085F / std::sqrt(ink / stage_pixels() + 1e-6F), 0.04F, 0.6F);
    const Color color = colors::candidate.faded(frame_.hover ? 0.7F * opacity : opacity);
    for (const auto& [from, to] : lines) mesh_.line(from, to, color);
  }

  void dots(std::span<const std::uint32_t> objects) {
    std::size_t outlined = 0;
    for (const std::uint32_t object : objects) {
      const Area area = camera_.to_area(snapshot_.outlines[object]);
      if (std::max(area.width(), area.height()) > 24 && ++outlined <= most_smooth)  // a dot would mislead
        outline(object, 0, colors::box.faded(0.4F), 1);
      else
        mesh_.dot(area.centre(), overlapping(object) ? colors::overlap : color_of(snapshot_, object));
    }
  }

  /// Shapes that lie many deep are left hollow: filled, they would be a blot, and slow to draw.
  void weigh_fill(std::span<const std::uint32_t> objects) {
    float covered = 0;
    for (const std::uint32_t object : objects) {
      const Area area = camera_.to_area(snapshot_.outlines[object]);
      covered += area.width() * area.height();
    }
    layers_ = covered / stage_pixels();
  }
  [[nodiscard]] bool hollow() const { return layers_ > 4; }

  void shape(std::uint32_t object) {
    const Color color = color_of(snapshot_, object);
    const Rect& rect = snapshot_.outlines[object];
    if (!snapshot_.bars.empty()) {
      outline(object, 0, overlapping(object) ? colors::overlap.faded(0.8F) : color.faded(0.35F), 1);
      const Bar& bar = snapshot_.bars[object];
      if (const auto line = segment(bar.from, bar.to))
        mesh_.line(line->from, line->to, color, std::min(pixels(bar.thickness), 1e5F));
    } else if (!snapshot_.tints.empty()) {
      const float radius = std::max(pixels(width(rect) / 2), smallest_radius);
      if (overlapping(object) && radius > 2.5F)
        mesh_.disc(camera_.to_pixel(centre(rect)), radius + (snapshot_.size() > 150 ? 2 : 5),
                   colors::overlap.faded(0.25F));
      mesh_.disc(camera_.to_pixel(centre(rect)), radius, overlapping(object) ? colors::overlap : color);
    } else {
      const Area area = visible_area(rect);
      const bool vast = area.width() * area.height() > stage_pixels() / 16;
      if (!hollow() && !vast && round_)
        mesh_.disc(camera_.to_pixel(centre(rect)), pixels(width(rect) / 2), color.faded(0.13F));
      if (!hollow() && !vast && !round_) mesh_.fill(area, color.faded(0.13F));
      outline(object, 0,
              (round_ && overlapping(object) ? colors::overlap : color).faded(hollow() ? 0.25F : 0.7F), 1);
    }
  }

  void outline(std::uint32_t object, float gap, Color color, float thickness) {
    const Rect& rect = snapshot_.outlines[object];
    if (!meets(rect, view_)) return;
    if (!round_) return mesh_.frame(visible_area(rect).grown(gap), color, thickness);
    const float radius = std::clamp(pixels(std::min(width(rect) / 2, 1e30)), smallest_radius, 1e7F);
    if (radius < 1e7F) mesh_.ring(camera_.to_pixel(centre(rect)), radius + gap, color, thickness);
  }

  /// Two boxes show the part that they share; two circles, a line between their centres.
  void overlaps(std::span<const Pair> pairs) {
    PairSample marked(most_overlaps_marked);
    for (const Pair pair : pairs)
      if (meets(snapshot_.outlines[pair.a], view_) && meets(snapshot_.outlines[pair.b], view_))
        marked.offer(pair);

    for (const Pair pair : marked.kept()) {
      if (round_) {
        const Color color =
            snapshot_.bars.empty() && !snapshot_.tints.empty() ? colors::text : colors::overlap;
        if (const auto line = segment(pair)) mesh_.line(line->from, line->to, color, 1.5F);
      } else if (!hollow()) {
        const Area shared = visible_area(clamp(snapshot_.outlines[pair.a], snapshot_.outlines[pair.b]));
        const bool large = shared.width() * shared.height() > 400;
        mesh_.fill(shared, colors::overlap.faded(large ? 0.22F : 0.45F));
      }
    }
  }

  Mesh& mesh_;
  const Frame& frame_;
  const Snapshot& snapshot_;
  const Camera& camera_;
  Rect view_;
  bool round_;
  float layers_ = 0;  // how deep the objects in view would lie, spread over the stage
};

}  // namespace

void draw_objects(Mesh& mesh, const Frame& frame, const Camera& camera) {
  Painter(mesh, frame, camera).everything();
}

void draw_hovered(Mesh& mesh, const Frame& frame, const Camera& camera) {
  if (frame.hover) Painter(mesh, frame, camera).hovered();
}

}  // namespace abut::lab
