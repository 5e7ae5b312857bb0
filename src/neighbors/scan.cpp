// In scalar terms:
//
//   for each site of the block:
//     if its key is wanted and distance(query, site) <= cutoff + tolerance: list it
//
// Fused operations are welcome here: what they could change is within the tolerance, and is settled exactly.
#include "neighbors/scan.hpp"

#include <algorithm>
#include <limits>

#define HWY_TARGET_INCLUDE "neighbors/scan.cpp"
#include "simd/kernel.hpp"

ABUT_KERNELS_BEGIN

void gather_sites(const SiteColumns& from, std::span<const SiteRun> runs, SiteBlock& block) {
  const Tag<float> tag;
  std::size_t size = 0;
  for (const SiteRun run : runs) size += run.end - run.begin;
  block.size = size;
  block.columns.reserve(size, from.has_radii);
  block.hits.reserve(size + SiteColumns::padding);
  std::int32_t* const sites = block.sites.reserve(size + SiteColumns::padding);

  const std::array<const float*, 4> sources{from.position[0].data(), from.position[1].data(),
                                            from.position[2].data(), from.radius.data()};
  const std::array<float*, 4> targets{block.columns.position[0].data(), block.columns.position[1].data(),
                                      block.columns.position[2].data(), block.columns.radius.data()};
  const std::int32_t* const from_keys = from.key.data();
  std::int32_t* const keys = block.columns.key.data();
  const bool has_radii = from.has_radii;
  std::size_t filled = 0;
  for (const SiteRun run : runs) {
    for (std::size_t i = run.begin, to = filled; i < run.end; i += int_lanes, to += int_lanes) {
      for (std::size_t d = 0; d < 3; ++d) hn::StoreU(hn::LoadU(tag, sources[d] + i), tag, targets[d] + to);
      if (has_radii) hn::StoreU(hn::LoadU(tag, sources[3] + i), tag, targets[3] + to);
      store(load(from_keys + i), keys + to);
      store(positions(i), sites + to);
    }
    filled += run.end - run.begin;
  }
  // The last vector is filled up with sites that are near nothing.
  for (std::size_t d = 0; d < 3; ++d)
    hn::StoreU(hn::Set(tag, std::numeric_limits<float>::infinity()), tag, targets[d] + size);
  if (has_radii) hn::StoreU(hn::Zero(tag), tag, targets[3] + size);
  store(splat(0), keys + size);
}

template <bool has_radii, bool lists>
HWY_INLINE ScanResult scan_with(SiteBlock& block, const ScanQuery& query, Listing listing) {
  const Tag<float> tag;
  const SiteColumns& columns = block.columns;
  const float *const xs = columns.position[0].data(), *const ys = columns.position[1].data();
  const float *const zs = columns.position[2].data(), *const radii = columns.radius.data();
  const std::int32_t* const keys = columns.key.data();
  const std::int32_t* const listed = listing == Listing::sites ? block.sites.data() : keys;
  const int listed_shift = listing == Listing::sites ? 0 : 2;
  std::int32_t* const hits = block.hits.data();

  const auto x = hn::Set(tag, query.position[0]), y = hn::Set(tag, query.position[1]);
  const auto z = hn::Set(tag, query.position[2]);
  const auto most = hn::Set(tag, query.radius + query.tolerance);
  const auto least = hn::Set(tag, query.radius - query.tolerance);
  const Ints own_key = splat(query.key), floor = splat(query.full ? -1 : query.key);
  auto closest_call = hn::Set(tag, -1.0F);  // the most by which a hit's square passes what is certain
  std::size_t count = 0;
  for (std::size_t i = 0, size = block.size; i < size; i += int_lanes) {
    const auto dx = hn::Sub(hn::Load(tag, xs + i), x), dy = hn::Sub(hn::Load(tag, ys + i), y);
    const auto dz = hn::Sub(hn::Load(tag, zs + i), z);
    const auto squared = hn::MulAdd(dx, dx, hn::MulAdd(dy, dy, hn::Mul(dz, dz)));
    auto outer = most, inner = least;
    if constexpr (has_radii) {
      outer = hn::Add(outer, hn::Load(tag, radii + i));
      inner = hn::Add(inner, hn::Load(tag, radii + i));
    }
    const Ints key = load(keys + i);
    const auto wanted = hn::AndNot(hn::Eq(key, own_key), hn::Gt(key, floor));
    const auto hit = hn::And(hn::Le(squared, hn::Mul(outer, outer)), hn::RebindMask(tag, wanted));
    const auto excess = hn::NegMulAdd(inner, hn::Abs(inner), squared);
    closest_call = hn::IfThenElse(hit, hn::Max(closest_call, excess), closest_call);
    if constexpr (lists) {
      count += append_chosen(hn::ShiftRightSame(load(listed + i), listed_shift),
                             hn::RebindMask(IntTag(), hit), hits + count);
    } else {
      count += hn::CountTrue(tag, hit);
    }
  }
  return {static_cast<std::uint32_t>(count), hn::AllTrue(tag, hn::Lt(closest_call, hn::Zero(tag)))};
}

ScanResult scan_sites(SiteBlock& block, const ScanQuery& query, Listing listing) {
  const bool lists = listing != Listing::nothing;
  if (block.columns.has_radii)
    return lists ? scan_with<true, true>(block, query, listing)
                 : scan_with<true, false>(block, query, listing);
  return lists ? scan_with<false, true>(block, query, listing)
               : scan_with<false, false>(block, query, listing);
}

ABUT_KERNELS_END

#if HWY_ONCE
namespace abut::detail {

void gather_block(const SiteColumns& from, std::span<const SiteRun> runs, SiteBlock& block) {
  ABUT_DISPATCH(gather_sites)(from, runs, block);
}

ScanResult scan_block(SiteBlock& block, const ScanQuery& query, Listing listing) {
  return ABUT_DISPATCH(scan_sites)(block, query, listing);
}

}  // namespace abut::detail
#endif
