// A stable sort. That of libstdc++ 12 gives a deprecation warning under Clang.

#ifndef ACCEL_MAPPER_SUPPORT_SORT_H
#define ACCEL_MAPPER_SUPPORT_SORT_H

#include <map>
#include <vector>

namespace accel {

/// Sorts by ascending \p KeyOf, and keeps the order of equal items.
template <typename T> void sortBy(std::vector<T> &Items, const auto &KeyOf) {
  std::multimap<decltype(KeyOf(Items.front())), T> Sorted;
  for (const T &Item : Items)
    Sorted.emplace(KeyOf(Item), Item);
  Items.clear();
  for (auto &[Key, Item] : Sorted)
    Items.push_back(std::move(Item));
}

} // namespace accel

#endif
