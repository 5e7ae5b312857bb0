// The game's objects, as a tree: each is placed relative to its parent, so escorts follow their leader.
#pragma once

#include <cmath>
#include <map>

#include <abut/abut.hpp>

namespace shooter {

struct Vec {
  float x = 0, y = 0;

  friend Vec operator+(Vec a, Vec b) { return {a.x + b.x, a.y + b.y}; }
  friend Vec operator-(Vec a, Vec b) { return {a.x - b.x, a.y - b.y}; }
  friend Vec operator*(Vec a, float factor) { return {a.x * factor, a.y * factor}; }

  [[nodiscard]] Vec with_length(float length) const {
    return x == 0 && y == 0 ? Vec{} : *this * (length / std::hypot(x, y));
  }
};

enum class Kind { player, leader, escort, player_bullet, enemy_bullet, missile, repair, spread };

struct Node {
  Kind kind;
  Vec offset{};    ///< from the parent, or from the field's top left corner
  Vec velocity{};  ///< per frame, relative to the parent
  abut::Id parent{};
  int health = 1;  ///< a node with none is removed at the end of the frame
  int age = 0;     ///< in frames
};

/// A node goes by its Id in the collision world, so a contact leads straight to it.
class SceneGraph {
public:
  std::map<abut::Id, Node> nodes;

  [[nodiscard]] Vec position(const Node& node) const {
    return node.parent == abut::Id{} ? node.offset : position(nodes.at(node.parent)) + node.offset;
  }

  /// Its children pass to its parent, and fly on as they were.
  void remove(abut::Id id) {
    const Node removed = nodes.extract(id).mapped();
    for (auto& [child_id, child] : nodes) {
      if (child.parent != id) continue;
      child.parent = removed.parent;
      child.offset = child.offset + removed.offset;
      child.velocity = child.velocity + removed.velocity;
    }
  }
};

}  // namespace shooter
