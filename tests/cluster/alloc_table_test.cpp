#include "core/cluster/allocs/alloc_table.h"

#include <gtest/gtest.h>

namespace drover::cluster {
namespace {

Refs<Alloc> chosen(const Refs<Alloc>& all, auto keep, auto order) {
  Refs<Alloc> some;
  std::ranges::copy_if(all, std::back_inserter(some),
                       [&](const auto& each) { return keep(*each); });
  std::ranges::sort(some, {}, [&](const auto& each) { return order(*each); });
  return some;
}

void expect_same_answers(const AllocTable& table, const Refs<Alloc>& all, const Alloc& probe) {
  const auto by_age = [](const Alloc& each) { return each.serial; };
  EXPECT_EQ(table.of_job(probe.slot.job),
            chosen(
                all, [&](const Alloc& each) { return each.slot.job == probe.slot.job; },
                [](const Alloc& each) { return std::tie(each.slot, each.serial); }));
  EXPECT_EQ(table.in_slot(probe.slot),
            chosen(all, [&](const Alloc& each) { return each.slot == probe.slot; }, by_age));
  EXPECT_EQ(table.on_node(probe.node),
            chosen(all, [&](const Alloc& each) { return each.node == probe.node; }, by_age));
  Refs<Alloc> seen;
  const auto see = [&](const Ref<Alloc>& each) { return seen.emplace_back(each) != nullptr; };
  table.scan_by_id(probe.id, see, Direction::kForwards);
  EXPECT_EQ(std::exchange(seen, {}),
            chosen(
                all, [&](const Alloc& each) { return each.id >= probe.id; },
                [](const Alloc& each) { return each.id; }));
  table.scan_by_age(probe.serial, see, Direction::kBackwards);
  EXPECT_EQ(seen, chosen(
                      all, [&](const Alloc& each) { return each.serial <= probe.serial; },
                      [](const Alloc& each) { return ~each.serial; }));
}

TEST(AllocTable, AnswersAsAPlainListWould) {
  Random random(1);
  AllocTable table;
  Refs<Alloc> all;
  for (Serial serial = 1; serial < 500; ++serial) {
    Alloc next{.serial = serial,
               .id = Uuid::generate(random),
               .slot = {1 + (random.next() % 3),
                        random.below(2) == 0 ? "a" : "b",
                        static_cast<int>(random.below(4)),
                        {},
                        random.below(2) == 0},
               .node = {random.next() % 5, 1}};
    Ref<Alloc> old;
    if (!all.empty() && random.below(2) == 0) {
      old = all[random.below(all.size())];
      std::erase(all, old);
      next = *old;
      next.slot.is_spare = false;  // As when a canary is promoted.
    }
    if (old != nullptr && random.below(2) == 0) {
      EXPECT_EQ(table.remove(std::make_shared<const Alloc>(next)), old);
      EXPECT_EQ(table.find(next.id), nullptr);
    } else {
      EXPECT_EQ(table.put(all.emplace_back(std::make_shared<const Alloc>(next))), old);
    }
    expect_same_answers(table, all, next);
  }
}

}  // namespace
}  // namespace drover::cluster
