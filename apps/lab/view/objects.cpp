#include "lab/view/objects.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <vector>

#include "lab/model/narrow_phase.hpp"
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
/// A circle any larger is left out: floats could not place its edge.
constexpr float largest_radius = 1e7F;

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
        round_(is_round(snapshot_.shapes)),
        narrow_phase_(needs_narrow_phase(snapshot_)) {}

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
  /// Whether the object itself touches another, and not only its bounds.
  [[nodiscard]] bool hit(std::size_t object) const {
    return narrow_phase_ ? frame_.search && frame_.search->touching[object] : overlapping(object);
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
    const bool over_structure = frame_.search && !frame_.search->regions.empty() && opacity < 0.3F;
    const Color color = colors::candidate.faded(frame_.hover || over_structure ? 0.7F * opacity : opacity);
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
    if (narrow_phase_) bounds(object);
    if (snapshot_.look == Look::bar) return bar(object);
    if (snapshot_.look == Look::ball) return ball(object);
    if (snapshot_.look == Look::crate) return crate(object);

    const Rect& rect = snapshot_.outlines[object];
    const Area area = visible_area(rect);
    if (!hollow() && area.width() * area.height() < stage_pixels() / 16) {
      if (round_)
        disc(rect, 0, colors::box.faded(0.13F));
      else
        mesh_.fill(area, colors::box.faded(0.13F));
    }
    const Color edge = (round_ || hollow()) && overlapping(object) ? colors::overlap : colors::box;
    outline(object, 0, edge.faded(hollow() ? 0.25F : 0.7F), 1);
  }

  void bounds(std::uint32_t object) {
    const Color color = hit(object) ? colors::overlap : overlapping(object) ? colors::missed : colors::box;
    outline(object, 0, color.faded(overlapping(object) ? 0.7F : 0.3F), 1);
  }

  void crate(std::uint32_t object) {
    const Color color = color_of(snapshot_, object);
    if (!hollow()) mesh_.fill(visible_area(snapshot_.outlines[object]), color.faded(0.2F));
    outline(object, 0, color.faded(hollow() ? 0.25F : 0.85F), 1);
  }

  void bar(std::uint32_t object) {
    const Color color = hit(object) ? colors::overlap : colors::box;
    const auto& [from, to, thickness] = snapshot_.bars[object];
    if (const auto line = segment(from, to))
      mesh_.line(line->from, line->to, color, std::min(pixels(thickness), 1e5F));
  }

  void ball(std::uint32_t object) {
    const Rect& rect = snapshot_.outlines[object];
    if (!hit(object)) return disc(rect, 0, color_of(snapshot_, object));
    if (snapshot_.size() <= 150) disc(rect, 5, colors::overlap.faded(0.25F));
    if (pixels(width(rect)) > 5) disc(rect, 1, colors::floor);  // a rim, to tell it from the ball beneath
    disc(rect, 0, colors::overlap);
  }

  [[nodiscard]] float radius_of(const Rect& rect) const {
    const double radius = width(rect) / 2 * camera_.pixels_per_unit();
    return static_cast<float>(std::clamp<double>(radius, smallest_radius, largest_radius));
  }

  void disc(const Rect& rect, float gap, Color color) {
    if (radius_of(rect) < largest_radius)
      mesh_.disc(camera_.to_pixel(centre(rect)), radius_of(rect) + gap, color);
  }

  void outline(std::uint32_t object, float gap, Color color, float thickness) {
    const Rect& rect = snapshot_.outlines[object];
    if (!meets(rect, view_)) return;
    if (!round_) return mesh_.frame(visible_area(rect).grown(gap), color, thickness);
    if (radius_of(rect) < largest_radius)
      mesh_.ring(camera_.to_pixel(centre(rect)), radius_of(rect) + gap, color, thickness);
  }

  /// Two boxes show the part that they share; two circles, a line between their centres.
  void overlaps(std::span<const Pair> pairs) {
    PairSample marked(most_overlaps_marked);
    for (const Pair pair : pairs)
      if (meets(snapshot_.outlines[pair.a], view_) && meets(snapshot_.outlines[pair.b], view_))
        marked.offer(pair);

    for (const Pair pair : marked.kept()) {
      const Color outcome =
          narrow_phase_ && !really_touch(snapshot_, pair) ? colors::missed : colors::overlap;
      if (round_) {
        const Color color = snapshot_.look == Look::ball ? colors::text : outcome;
        if (const auto line = segment(pair)) mesh_.line(line->from, line->to, color.faded(0.8F));
      } else if (!hollow()) {
        const Area shared = visible_area(clamp(snapshot_.outlines[pair.a], snapshot_.outlines[pair.b]));
        // A crate has a colour of its own, over which a faint red would look grey.
        const bool faint = shared.width() * shared.height() > 400 && snapshot_.look != Look::crate;
        mesh_.fill(shared, outcome.faded(faint ? 0.22F : 0.45F));
      }
    }
  }

  Mesh& mesh_;
  const Frame& frame_;
  const Snapshot& snapshot_;
  const Camera& camera_;
  Rect view_;
  bool round_, narrow_phase_;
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
