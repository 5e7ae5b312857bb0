// Every number that steers a world. None can change an event, and none depends on the machine or a clock.
#pragma once

#include <array>
#include <cstddef>

namespace abut::detail::thresholds {

// What the strategies cost, in rough nanoseconds. Only their ratios matter.

/// around_changes: to take a changed object down the tree and search among the changed, and for each pair it
/// has.
inline constexpr double probe_cost = 130, probe_pair_cost = 14;
/// around_changes, in place of the probes of removed objects: to see whether a pair has lost one.
inline constexpr double swept_pair_cost = 0.8;
/// everything: to place an object in a search, and to find a pair and test it and the last step's.
inline constexpr double search_cost = 20, searched_pair_cost = 9;
/// near_pairs, at each step: to check an object's speed and fetch its shape, and to test a listed pair.
inline constexpr double follow_cost = 5, listed_pair_cost = 1.2;
/// near_pairs, once in a list's lifetime: to place an object, and to find a pair and test it a second time.
inline constexpr double listing_cost = 28, listing_pair_cost = 3.6;
/// near_pairs, at each step with outliers: to pass an object by them, and to search around one of them.
inline constexpr double outlier_search_cost = 5, outlier_cost = 120;

/// A change of strategy costs memory and a slower frame, so the noise in a sample must not bring one about.
/// The one in use counts as costing this share of its estimate.
inline constexpr double incumbent_share = 0.85;

/// A list is not worth a slowest frame of this many times that of probing, whose frames are all alike.
/// The first frame lists every slab; since it comes once, only this share of that counts.
inline constexpr double max_unevenness = 1.25, first_listing_share = 0.5;

// around_changes

/// Probes give up, and everything is searched, after this many nodes and candidates for each object and each
/// pair, and a few more. It takes filters that the tree's summaries blur, or a heap of movers.
inline constexpr std::size_t probe_budget_per_object = 4, probe_budget_per_pair = 2, min_probe_budget = 1024;

// near_pairs

/// The steps that a list may last. Longer ones are renewed less often, and are longer.
inline constexpr std::array<std::size_t, 11> lifetimes = {2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64};
/// Below this, testing every pair is as quick as keeping a list.
inline constexpr std::size_t min_objects_for_list = 48;
/// The motion is sampled from one changed object in this many, within limits.
inline constexpr std::size_t objects_per_motion_sample = 32, min_motion_sample = 24, max_motion_sample = 256;
/// The speed limit is this much above the fastest of the sample, which misses the very fastest.
inline constexpr double speed_headroom = 1.08;
/// The limit may instead leave out one of the sample in this many, so that a few fast objects become outliers
/// and do not set the pace for the rest.
inline constexpr std::size_t sampled_per_outlier = 48;
/// A limit is kept until the sample calls for less than this share of it.
inline constexpr double min_share_of_limit = 0.7;
/// Two sampled objects that together are this many times the usual volume are left out of the estimates.
inline constexpr double giant_volume = 64;
/// Sides are cut off here so that volumes stay finite, and the growth of a list here because points have
/// none.
inline constexpr double max_side = 1e90, max_pair_growth = 4096;
/// Even objects that lie far apart have some near pairs: about one for this many of them.
inline constexpr double objects_per_chance_pair = 64;
/// The plan is looked at again once the steps since have handled this many objects, or there have been this
/// many of them, or at once if there are outliers.
inline constexpr std::size_t objects_between_reviews = 16384, max_steps_between_reviews = 32;
/// Before a list is made, its length is checked by counting the near pairs of this many objects.
inline constexpr std::size_t length_sample = 32;
/// These are shares of the length at which a list would just pay. Its first step is slow, since it lists
/// every slab into fresh memory. In the middle of play, it is begun only if it will gain much.
inline constexpr double max_share_to_begin = 0.65;
/// For this many steps after loading, slow steps are expected, and any gain will do. The share allows for the
/// error in the sample.
inline constexpr std::size_t steps_to_settle = 3;
inline constexpr double max_share_while_settling = 1.25;
/// A list is given up beyond this share.
inline constexpr double max_share_to_keep = 2;
/// It is also given up if more than one object in this many is an outlier.
inline constexpr std::size_t min_objects_per_outlier = 5;
/// A plan must expect only half as many outliers as that.
inline constexpr std::size_t min_objects_per_expected_outlier = 2 * min_objects_per_outlier;
/// After a list that was given up before it had paid, the wait for the next starts here and doubles.
inline constexpr std::size_t min_wait = 8, max_wait = 512;
/// A list has paid for being made all at once after this many steps.
inline constexpr std::size_t steps_to_pay = 4;

/// Objects that lie still are asleep if at most one in this many changes. Otherwise one search of all is
/// quicker.
inline constexpr std::size_t min_objects_per_awake = 3;
/// An object falls asleep after lying still for this many steps, or up to twice that.
inline constexpr std::size_t steps_to_fall_asleep = 32;

/// Smaller worlds renew their whole list at once: that frame is too short to matter.
inline constexpr std::size_t min_objects_for_slabs = 2048;
/// More slabs make frames more even, and list more pairs twice.
inline constexpr std::size_t max_slabs = 4;
/// The cuts between slabs are chosen from this many objects.
inline constexpr std::size_t slab_sample = 256;
/// If objects are in more slabs than this on average, the list is kept whole.
inline constexpr double max_slabs_per_object = 1.6;
/// The slabs are cut afresh when one has grown to this many times its first size, and a few objects more.
inline constexpr std::size_t max_slab_growth = 2, slab_growth_allowance = 256;

// Searches with filters

/// One more search costs about as much as dropping this many refused pairs for each object in it.
inline constexpr double refusals_per_search = 4;
/// With fewer possible pairs than this for each object, it is not worth sampling to find out.
inline constexpr double min_partners_for_sampling = 16;
/// Where at most one object in this many has a selective filter, only the pairs of those are looked up.
inline constexpr std::size_t objects_per_rare_filter = 16;
/// Splits are near the middle, so this bounds the stack without ever being reached in practice.
inline constexpr int max_splits = 96;
/// Where three quarters of this many sampled objects have one filter that refuses itself, as bullets do, they
/// are searched only against the rest. It is not tried on fewer objects than this.
inline constexpr std::size_t majority_sample = 32, min_objects_for_majority = 1024;

// The index

/// To move one object in a tree costs about as much as this many do in a refit.
inline constexpr std::size_t objects_per_move = 12;
/// To insert or erase one costs about as much as this many do in a build.
inline constexpr std::size_t objects_per_edit = 3;
/// A refit costs about as much as this many scans, so the first few queries after much has moved scan
/// instead.
inline constexpr std::size_t max_scans = 3;
/// Once more queries than that have come, they are expected to come again for this many frames.
inline constexpr std::size_t rounds_without_scans = 16;
/// Fewer movers than this are not given a layer.
inline constexpr std::size_t min_movers = 32;
/// A mover counts as resting again when it has been still from one review to the next.
inline constexpr std::size_t steps_between_mover_reviews = 8;
/// A category is common if, in a sample of this many movers, at least one in the second number has it.
inline constexpr std::size_t category_sample = 32, max_common_categories = 4;
/// To search this many more objects with those that changed costs about as much as one probe of a tree.
inline constexpr std::size_t searched_per_probe = 1;

/// A filter may leave far fewer objects than a huge `k`. So `nearest` first tries one place in this many.
inline constexpr std::size_t places_per_trial_neighbor = 64;

/// The log of events behind `pairs(Id)` has room for as many as there are pairs, and this many more.
inline constexpr std::size_t min_contact_log = 64;

// The state

/// The short list of a PairSet is due to be folded once the long one is only this many times as long.
inline constexpr std::size_t base_per_toggled = 8;
/// At this ratio, the fold cannot wait for another step.
inline constexpr std::size_t base_per_overlong_toggled = 5;
/// It is folded in slices at steps that change at most one pair in this many. Where more change, a whole fold
/// is a small part of the frame.
inline constexpr std::size_t base_per_sliced_change = 100;
/// Room for slices is made ahead where this many times fewer changes would call for them.
inline constexpr std::size_t swing_of_changes = 4;
/// A slice has this many pairs of the long list for each that was rewritten in the short one, and is not
/// worth beginning for fewer than the second number.
inline constexpr std::size_t sliced_per_rewritten = 2, min_fold_slice = 2048;
/// The long list keeps a spare place for this many pairs, besides a list's usual headroom.
inline constexpr std::size_t pairs_per_base_spare = 4;
/// The list that the slices make starts with few spare places, and gets more once it has been outgrown.
inline constexpr std::size_t pairs_per_first_spare = 16, pairs_per_later_spare = 2;
/// Lengthening the lists of slots again costs as much as was dropped, so each removal earns this many.
inline constexpr std::size_t slots_dropped_per_removal = 4;

// Other

/// A world counts as being loaded if it doubles, and gains this many objects more.
inline constexpr std::size_t min_level_size = 1024;

/// A batch is moved a run of slots at a time if its runs are this long on average.
inline constexpr std::size_t min_run_length = 8;

// Threads. Less work than each of these is not worth another thread: it takes a few microseconds.

/// To check or copy in order.
inline constexpr std::size_t objects_per_worker = 6144;
/// To move in no order.
inline constexpr std::size_t scattered_moves_per_worker = 1024;
/// Such moves are left to one thread if their slots are spread over more words than this for each.
inline constexpr std::size_t words_per_scattered_move = 2;
/// To take down a tree.
inline constexpr std::size_t probes_per_worker = 128;
/// To test, to copy or to merge.
inline constexpr std::size_t pairs_per_worker = 4096;
/// To share out among the lists of contacts.
inline constexpr std::size_t events_per_worker = 2048;

}  // namespace abut::detail::thresholds
