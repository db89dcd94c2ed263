// Algorithms on whole containers, in the manner of LLVM's STLExtras.

#ifndef ACCEL_MAPPER_SUPPORT_ALGORITHMS_H
#define ACCEL_MAPPER_SUPPORT_ALGORITHMS_H

#include <algorithm>
#include <map>
#include <vector>

namespace accel {

using std::ranges::all_of, std::ranges::any_of, std::ranges::none_of;
using std::ranges::count_if, std::ranges::find_if;

/// Whether \p Items has \p Value, or an item whose \p Member is that.
template <typename Projection = std::identity>
bool has(const auto &Items, const auto &Value, Projection Member = {}) {
  return std::ranges::find(Items, Value, Member) != Items.end();
}

template <typename T>
void append(std::vector<T> &To, std::type_identity_t<std::vector<T>> More) {
  std::ranges::move(More, std::back_inserter(To));
}

/// Sorts by ascending \p KeyOf, and keeps the order of equal items. The stable
/// sort of libstdc++ 12 gives a deprecation warning under Clang.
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
