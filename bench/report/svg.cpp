#include "report/svg.hpp"

#include <fmt/core.h>

#include <array>

namespace abut::bench {
namespace {

constexpr std::string_view style = R"(text{font:13px system-ui,Helvetica,Arial,sans-serif;fill:#1f2328}
.title{font-size:17px;font-weight:600}.dim{font-size:12px;fill:#59636e}
.middle{text-anchor:middle}.end{text-anchor:end}
.card{fill:#fff;stroke:#d1d9e0}.rule{stroke:#e6eaef}.strong{stroke:#818b98}
@media(prefers-color-scheme:dark){text{fill:#e6edf3}.dim{fill:#9198a1}
.card{fill:#0d1117;stroke:#3d444d}.rule{stroke:#262c36}})";

struct Look {
  std::string_view colour, marker;  // the marker is a path that starts at its centre
};

constexpr std::array<Look, 7> looks = {{{"#2f81d6", "m-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0"},
                                        {"#e08a00", "m-4-4h8v8h-8z"},
                                        {"#12a075", "m0-5.5l5.5 9.5h-11z"},
                                        {"#cc66a5", "m0-5.5l5.5 5.5-5.5 5.5-5.5-5.5z"},
                                        {"#d9482b", "m0 5.5l5.5-9.5h-11z"},
                                        {"#8467d7", "m-1.5-5h3v3.5h3.5v3h-3.5v3.5h-3v-3.5h-3.5v-3h3.5z"},
                                        {"#818b98", "m5.5 0l-9.5 5.5v-11z"}}};

const Look& look_of(std::size_t series) { return looks[series % looks.size()]; }

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char c : text) safe += c == '&' ? "&amp;" : c == '<' ? "&lt;" : std::string(1, c);
  return safe;
}

}  // namespace

void Svg::text(At at, std::string_view content, std::string_view classes) {
  body_ += fmt::format("<text x='{:.0f}' y='{:.0f}' class='{}'>{}</text>\n", at.x, at.y + 4.5, classes,
                       escaped(content));
}

void Svg::rule(At from, At to, bool strong) {
  body_ += fmt::format("<path d='M{:.1f} {:.1f}L{:.1f} {:.1f}' class='{}'/>\n", from.x, from.y, to.x, to.y,
                       strong ? "strong" : "rule");
}

void Svg::line(At from, At to, std::size_t series) {
  body_ += fmt::format("<path d='M{:.1f} {:.1f}L{:.1f} {:.1f}' stroke='{}' stroke-width='2'/>\n", from.x,
                       from.y, to.x, to.y, look_of(series).colour);
}

void Svg::bar(At corner, double length, double thickness, std::size_t series) {
  body_ += fmt::format("<rect x='{:.1f}' y='{:.1f}' width='{:.1f}' height='{:.0f}' rx='2' fill='{}'/>\n",
                       corner.x, corner.y, length, thickness, look_of(series).colour);
}

void Svg::marker(At at, std::size_t series) {
  body_ += fmt::format("<path d='M{:.1f} {:.1f}{}' fill='{}'/>\n", at.x, at.y, look_of(series).marker,
                       look_of(series).colour);
}

std::string Svg::finish(std::string_view title, double height) const {
  return fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' viewBox='0 0 {0} {1}' role='img'>\n"
      "<title>{2}</title>\n<style>{3}</style>\n"
      "<rect x='.5' y='.5' width='{4}' height='{5}' rx='8' class='card'/>\n{6}</svg>\n",
      width, height, escaped(title), style, width - 1, height - 1, body_);
}

}  // namespace abut::bench
