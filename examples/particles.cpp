// Soft particles in 3D, which start as a crowded clump and push each other apart.
#include <array>
#include <cmath>
#include <cstddef>
#include <iostream>
#include <random>
#include <vector>

#include <abut/abut.hpp>

using Particle = abut::Sphere<3>;

namespace {

std::vector<Particle> make_clump(std::size_t count) {
  std::mt19937 random(1);
  std::uniform_real_distribution<float> coordinate(-10, 10), radius(0.4F, 0.6F);
  std::vector<Particle> particles(count);
  for (Particle& particle : particles)
    particle = {{coordinate(random), coordinate(random), coordinate(random)}, radius(random)};
  return particles;
}

/// The narrow phase: what to do about one pair is up to the program.
void push_apart(Particle& a, Particle& b) {
  const std::array apart = {b.center[0] - a.center[0], b.center[1] - a.center[1], b.center[2] - a.center[2]};
  const float distance = std::hypot(apart[0], apart[1], apart[2]);
  const float depth = a.radius + b.radius - distance;
  if (distance == 0 || depth < 0) return;

  const float push = (depth / 2 + 0.01F) / distance;  // a little more than enough, so that they part
  for (std::size_t d = 0; d < 3; ++d) {
    a.center[d] -= apart[d] * push;
    b.center[d] += apart[d] * push;
  }
}

}  // namespace

int main() {
  std::vector<Particle> particles = make_clump(5000);

  // One finder for all the frames: it keeps its memory from each to the next.
  abut::PairFinder<3> finder;
  for (int frame = 0; frame < 1000; ++frame) {
    const auto pairs = finder.find(particles);
    if (pairs.empty()) {
      std::cout << "all apart after " << frame << " frames\n";
      return 0;
    }
    if (frame % 10 == 0) std::cout << "frame " << frame << ": " << pairs.size() << " pairs touch\n";
    for (const auto [a, b] : pairs) push_apart(particles[a], particles[b]);
  }
  std::cout << "still crowded\n";
  return 1;
}
