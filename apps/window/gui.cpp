#include "window/gui.hpp"

#if __has_include(<backends/imgui_impl_opengl2.h>)
#include <backends/imgui_impl_opengl2.h>
#else  // as vcpkg installs it
#include <imgui_impl_opengl2.h>
#endif

#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>
#include <filesystem>

namespace abut::window {
namespace {

struct Typeface {
  const char* regular;
  const char* bold;
  float size;  ///< evens out how large the typefaces look at one height
};

// The first that is installed is used, and ImGui's own where none is.
constexpr std::array<Typeface, 8> typefaces = {{
    {"/usr/share/fonts/truetype/roboto/unhinted/RobotoTTF/Roboto-Regular.ttf",
     "/usr/share/fonts/truetype/roboto/unhinted/RobotoTTF/Roboto-Medium.ttf", 1},
    {"/usr/share/fonts/truetype/liberation/LiberationSans-Regular.ttf",
     "/usr/share/fonts/truetype/liberation/LiberationSans-Bold.ttf", 0.95F},
    {"/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf",
     "/usr/share/fonts/truetype/dejavu/DejaVuSans-Bold.ttf", 0.88F},
    {"/usr/share/fonts/dejavu-sans-fonts/DejaVuSans.ttf",
     "/usr/share/fonts/dejavu-sans-fonts/DejaVuSans-Bold.ttf", 0.88F},
    {"/usr/share/fonts/google-noto/NotoSans-Regular.ttf", "/usr/share/fonts/google-noto/NotoSans-Bold.ttf",
     1.1F},
    {"/usr/share/fonts/TTF/DejaVuSans.ttf", "/usr/share/fonts/TTF/DejaVuSans-Bold.ttf", 0.88F},
    {"/System/Library/Fonts/Supplemental/Arial.ttf", "/System/Library/Fonts/Supplemental/Arial Bold.ttf",
     0.95F},
    {"C:/Windows/Fonts/segoeui.ttf", "C:/Windows/Fonts/seguisb.ttf", 1.12F},
}};

constexpr std::array monospaced = {"/usr/share/fonts/truetype/dejavu/DejaVuSansMono.ttf",
                                   "/usr/share/fonts/truetype/liberation/LiberationMono-Regular.ttf",
                                   "/usr/share/fonts/dejavu-sans-mono-fonts/DejaVuSansMono.ttf",
                                   "/usr/share/fonts/TTF/DejaVuSansMono.ttf",
                                   "/System/Library/Fonts/Menlo.ttc",
                                   "C:/Windows/Fonts/consola.ttf"};

bool installed(const Typeface& typeface) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(typeface.regular, ignored) &&
         std::filesystem::is_regular_file(typeface.bold, ignored);
}

void add_font(float height, bool bold) {
  static const auto typeface = std::ranges::find_if(typefaces, installed);
  ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
  ImFontConfig config;
  if (typeface == typefaces.end()) {
    config.SizePixels = height < 22 ? 13 : 26;  // a bitmap font, sharp only at multiples of its size
    atlas.AddFontDefault(&config);
  } else {
    config.RasterizerMultiply = 1.15F;  // light text on a dark ground looks thin
    atlas.AddFontFromFileTTF(bold ? typeface->bold : typeface->regular, std::round(height * typeface->size),
                             &config);
  }
}

void add_code_font(float height) {
  static const auto file =
      std::ranges::find_if(monospaced, [](const char* path) { return installed({path, path, 1}); });
  ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
  ImFontConfig config;
  config.RasterizerMultiply = 1.2F;
  if (file == monospaced.end())
    atlas.AddFontDefault();
  else
    atlas.AddFontFromFileTTF(*file, height, &config);
}

}  // namespace

Gui::Gui() {
  ImGui::CreateContext();
  ImGui::GetIO().IniFilename = nullptr;
  ImGui_ImplOpenGL2_Init();
}

Gui::~Gui() {
  ImGui_ImplOpenGL2_Shutdown();
  ImGui::DestroyContext();
}

void Gui::begin_frame(std::span<const Event> events, Pixel window_size, float scale) {
  if (scale != scale_) load_fonts(scale);
  pointer_events_.insert(pointer_events_.end(), events.begin(), events.end());
  feed_pointer();

  const auto now = std::chrono::steady_clock::now();
  ImGuiIO& io = ImGui::GetIO();
  io.DeltaTime = std::max(std::chrono::duration<float>(now - last_frame_).count(), 1e-4F);
  io.DisplaySize = im(window_size);
  last_frame_ = now;
  ImGui_ImplOpenGL2_NewFrame();
  ImGui::NewFrame();
}

void Gui::end_frame() {
  ImGui::Render();
  ImGui_ImplOpenGL2_RenderDrawData(ImGui::GetDrawData());
}

void Gui::load_fonts(float scale) {
  scale_ = scale;
  ImGui_ImplOpenGL2_DestroyDeviceObjects();
  ImGui::GetIO().Fonts->Clear();
  add_font(16 * scale, false);  // in the order of Font
  add_font(14 * scale, false);
  add_font(16 * scale, true);
  add_font(26 * scale, true);
  add_font(20 * scale, false);
  add_code_font(14 * scale);
}

/// ImGui looks at the buttons once a frame, so it would miss a quick click. It gets one change a frame.
void Gui::feed_pointer() {
  ImGuiIO& io = ImGui::GetIO();
  while (!pointer_events_.empty()) {
    const Event event = pointer_events_.front();
    pointer_events_.pop_front();
    if (event.kind == Event::Kind::pointer_moved) io.MousePos = im(event.at);
    if (event.kind == Event::Kind::pointer_left && !io.MouseDown[0]) io.MousePos = {-FLT_MAX, -FLT_MAX};
    if (event.kind == Event::Kind::wheel) io.MouseWheel += event.notches;
    if (event.kind == Event::Kind::button_down || event.kind == Event::Kind::button_up) {
      io.MousePos = im(event.at);
      io.MouseDown[static_cast<int>(event.button)] = event.kind == Event::Kind::button_down;
      return;
    }
  }
}

void draw_text(ImDrawList& list, Pixel at, Pixel anchor, Color color, std::string_view text) {
  if (text.empty()) return;
  const char* const begin = &text.front();
  const ImVec2 size = ImGui::CalcTextSize(begin, begin + text.size());
  list.AddText({std::round(at.x - size.x * anchor.x), std::round(at.y - size.y * anchor.y)}, im(color), begin,
               begin + text.size());
}

}  // namespace abut::window
