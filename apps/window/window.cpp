#include "window/window.hpp"

#include <SFML/Graphics.hpp>
#include <algorithm>
#include <optional>
#include <set>
#include <vector>

#include "window/display.hpp"

namespace abut::window {
namespace {

using Kind = Event::Kind;

Pixel pixel(int x, int y) { return {static_cast<float>(x), static_cast<float>(y)}; }

Key translate(sf::Keyboard::Key key) {
  using Sfml = sf::Keyboard::Key;
  const auto after = [key](Sfml first) { return static_cast<int>(key) - static_cast<int>(first); };
  if (key >= Sfml::A && key <= Sfml::Z) return 'A' + after(Sfml::A);
  if (key >= Sfml::Num0 && key <= Sfml::Num9) return '0' + after(Sfml::Num0);
  if (key >= Sfml::Numpad0 && key <= Sfml::Numpad9) return '0' + after(Sfml::Numpad0);
  if (key >= Sfml::Left && key <= Sfml::Down) return keys::left + after(Sfml::Left);
  if (key == Sfml::Tab) return keys::tab;
  if (key == Sfml::Enter) return keys::enter;
  if (key == Sfml::Home) return keys::home;
  if (key == Sfml::End) return keys::end;
  if (key == Sfml::Hyphen || key == Sfml::Subtract) return '-';
  if (key == Sfml::Equal || key == Sfml::Add) return '=';
  if (key == Sfml::Escape) return keys::escape;
  return key == Sfml::Space ? keys::space : keys::none;
}

/// Shortcuts with a modifier, such as Alt+Tab, belong to the desktop.
Event key_down(const auto& event) {
  return {.kind = Kind::key_down,
          .key = event.alt || event.control || event.system ? keys::none : translate(event.code)};
}

Event button_event(Kind kind, sf::Mouse::Button button, Pixel at) {
  if (button == sf::Mouse::Button::Left) return {.kind = kind, .button = Event::Button::left, .at = at};
  if (button == sf::Mouse::Button::Right) return {.kind = kind, .button = Event::Button::right, .at = at};
  return {.kind = kind, .button = Event::Button::middle, .at = at};
}

// All that differs between the two major versions.
#if SFML_VERSION_MAJOR >= 3

sf::Vector2u desktop_size() { return sf::VideoMode::getDesktopMode().size; }
sf::VideoMode video_mode(sf::Vector2u size) { return sf::VideoMode(size); }
bool resize(sf::Texture& texture, sf::Vector2u size) { return texture.resize(size); }
std::optional<sf::Event> next_event(sf::Window& window) { return window.pollEvent(); }
void make_opaque(sf::Image& image, unsigned x, unsigned y) {
  image.setPixel({x, y}, image.getPixel({x, y}) + sf::Color::Black);
}
bool is_close(const sf::Event& event) { return event.is<sf::Event::Closed>(); }

std::optional<Event> translate(const sf::Event& event) {
  const auto at = [](const auto* e) { return pixel(e->position.x, e->position.y); };
  if (const auto* e = event.getIf<sf::Event::KeyPressed>()) return key_down(*e);
  if (const auto* e = event.getIf<sf::Event::KeyReleased>())
    return Event{.kind = Kind::key_up, .key = translate(e->code)};
  if (const auto* e = event.getIf<sf::Event::MouseButtonPressed>())
    return button_event(Kind::button_down, e->button, at(e));
  if (const auto* e = event.getIf<sf::Event::MouseButtonReleased>())
    return button_event(Kind::button_up, e->button, at(e));
  if (const auto* e = event.getIf<sf::Event::MouseMoved>())
    return Event{.kind = Kind::pointer_moved, .at = at(e)};
  if (const auto* e = event.getIf<sf::Event::MouseWheelScrolled>();
      e && e->wheel == sf::Mouse::Wheel::Vertical)
    return Event{.kind = Kind::wheel, .at = at(e), .notches = e->delta};
  if (event.is<sf::Event::MouseLeft>()) return Event{.kind = Kind::pointer_left};
  if (event.is<sf::Event::FocusLost>()) return Event{.kind = Kind::focus_lost};
  return std::nullopt;
}

#else

sf::Vector2u desktop_size() {
  const sf::VideoMode mode = sf::VideoMode::getDesktopMode();
  return {mode.width, mode.height};
}
sf::VideoMode video_mode(sf::Vector2u size) { return {size.x, size.y}; }
bool resize(sf::Texture& texture, sf::Vector2u size) { return texture.create(size.x, size.y); }
std::optional<sf::Event> next_event(sf::Window& window) {
  sf::Event event{};
  return window.pollEvent(event) ? std::optional(event) : std::nullopt;
}
void make_opaque(sf::Image& image, unsigned x, unsigned y) {
  image.setPixel(x, y, image.getPixel(x, y) + sf::Color::Black);
}
bool is_close(const sf::Event& event) { return event.type == sf::Event::Closed; }

std::optional<Event> translate(const sf::Event& event) {
  const auto at = [](const auto& e) { return pixel(e.x, e.y); };
  if (event.type == sf::Event::KeyPressed) return key_down(event.key);
  if (event.type == sf::Event::KeyReleased)
    return Event{.kind = Kind::key_up, .key = translate(event.key.code)};
  if (event.type == sf::Event::MouseButtonPressed)
    return button_event(Kind::button_down, event.mouseButton.button, at(event.mouseButton));
  if (event.type == sf::Event::MouseButtonReleased)
    return button_event(Kind::button_up, event.mouseButton.button, at(event.mouseButton));
  if (event.type == sf::Event::MouseMoved)
    return Event{.kind = Kind::pointer_moved, .at = at(event.mouseMove)};
  if (event.type == sf::Event::MouseWheelScrolled && event.mouseWheelScroll.wheel == sf::Mouse::VerticalWheel)
    return Event{
        .kind = Kind::wheel, .at = at(event.mouseWheelScroll), .notches = event.mouseWheelScroll.delta};
  if (event.type == sf::Event::MouseLeft) return Event{.kind = Kind::pointer_left};
  if (event.type == sf::Event::LostFocus) return Event{.kind = Kind::focus_lost};
  return std::nullopt;
}

#endif

sf::Color translate(Color color) { return {color.r, color.g, color.b, color.a}; }

sf::Vector2u fit_desktop(Pixel wanted) {
  const sf::Vector2u desktop = desktop_size();
  const auto fit = [](float length, unsigned room) {
    const auto whole = static_cast<unsigned>(length);
    return room == 0 || whole <= room ? whole : room - room / 10;  // spares a title bar and a task bar
  };
  return {fit(wanted.x, desktop.x), fit(wanted.y, desktop.y)};
}

}  // namespace

struct Window::State {
  std::shared_ptr<void> display = require_display();  // first, since even an unopened window needs one
  sf::RenderWindow window;
  std::string title;
  bool close_requested = false;
  std::vector<Event> events;
  std::set<Key> down;
  std::vector<sf::Vertex> vertices;

  void draw(std::span<const Mesh::Vertex> batch, sf::PrimitiveType type) {
    if (batch.empty()) return;
    vertices.resize(std::max(vertices.size(), batch.size()));
    std::ranges::transform(batch, vertices.begin(), [](const Mesh::Vertex& vertex) {
      return sf::Vertex{{vertex.at.x, vertex.at.y}, translate(vertex.color), {}};
    });
    window.draw(vertices.data(), batch.size(), type);
  }
};

Window::Window(const std::string& title, Pixel size) : state_(std::make_unique<State>()) {
  state_->title = title;
  state_->window.create(video_mode(fit_desktop(size)), title);
  state_->window.setFramerateLimit(60);
}

Window::~Window() = default;

std::span<const Event> Window::poll() {
  state_->events.clear();
  while (const std::optional<sf::Event> raw = next_event(state_->window)) {
    state_->close_requested |= is_close(*raw);
    const std::optional<Event> event = translate(*raw);
    if (!event) continue;
    if (event->kind == Kind::key_down) state_->down.insert(event->key);
    if (event->kind == Kind::key_up) state_->down.erase(event->key);
    if (event->kind == Kind::focus_lost) state_->down.clear();  // their release will go to another window
    state_->events.push_back(*event);
  }
  return state_->events;
}

bool Window::close_requested() const { return state_->close_requested; }

bool Window::held(Key key) const {
  const auto presses = [key](const Event& event) { return event.kind == Kind::key_down && event.key == key; };
  return state_->down.contains(key) || std::ranges::any_of(state_->events, presses);
}

Pixel Window::size() const {
  const sf::Vector2f size(state_->window.getSize());
  return {size.x, size.y};
}

void Window::set_title(const std::string& title) {
  if (title == state_->title) return;
  state_->title = title;
  state_->window.setTitle(title);
}

void Window::clear(Color color) {
  const sf::Vector2f size(state_->window.getSize());
  state_->window.resetGLStates();  // ImGui draws behind SFML's back
  state_->window.setView(sf::View(size / 2.0F, size));
  state_->window.clear(translate(color));
}

void Window::draw(const Mesh& mesh) {
  state_->draw(mesh.triangles(), sf::PrimitiveType::Triangles);
  state_->draw(mesh.dots(), sf::PrimitiveType::Points);
}

bool Window::save_picture(const std::filesystem::path& file) const {
  sf::Texture texture;
  if (!resize(texture, state_->window.getSize())) return false;
  texture.update(state_->window);

  // Blending leaves holes in the frame's alpha, which a window ignores but a file would keep.
  sf::Image image = texture.copyToImage();
  for (unsigned y = 0; y < image.getSize().y; ++y) {
    for (unsigned x = 0; x < image.getSize().x; ++x) make_opaque(image, x, y);
  }
  return image.saveToFile(file.string());
}

void Window::show() { state_->window.display(); }

}  // namespace abut::window
