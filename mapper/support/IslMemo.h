// Remembers the answers to slow questions about sets and maps.
//
// A region's targets and candidates differ in little but their innermost loops,
// so the mapper asks for the same bounds and guards many times.

#ifndef ACCEL_MAPPER_SUPPORT_ISLMEMO_H
#define ACCEL_MAPPER_SUPPORT_ISLMEMO_H

#include "support/Isl.h"

#include <isl/set.h>

#include <map>
#include <utility>

namespace accel {

/// After a failure, as when the budget is spent, an answer means nothing.
inline bool canBelieve(isl::ctx Context) {
  return isl_ctx_last_error(Context.get()) == isl_error_none;
}

/// Values of a function of two sets, which are known by their constraints.
template <typename Answer> class SetMemo {
public:
  Answer get(const auto &Compute, const isl::set &A, const isl::set &B) {
    const std::pair Key(isl_set_get_hash(A.get()), isl_set_get_hash(B.get()));
    for (auto [Known, End] = Entries.equal_range(Key); Known != End; ++Known)
      if (isSame(Known->second.A, A) && isSame(Known->second.B, B))
        return Known->second.Value;
    Answer Value = Compute();
    if (canBelieve(A.ctx()))
      Entries.emplace(Key, Entry{A, B, Value});
    return Value;
  }

private:
  /// The order of the parameters counts, since it decides that of an answer's
  /// terms.
  static bool isSame(const isl::set &A, const isl::set &B) {
    return A.space().is_equal(B.space()) &&
           isl_set_plain_is_equal(A.get(), B.get()) == isl_bool_true;
  }

  struct Entry {
    isl::set A, B;
    Answer Value;
  };
  std::multimap<std::pair<uint32_t, uint32_t>, Entry> Entries;
};

/// Values of a function of a map, which is known by its address.
template <typename Answer> class MapMemo {
public:
  Answer get(const auto &Compute, const isl::map &Of) {
    if (auto Known = Entries.find(Of.get()); Known != Entries.end())
      return Known->second.second;
    Answer Value = Compute();
    if (canBelieve(Of.ctx()))
      Entries.try_emplace(Of.get(), Of, Value);
    return Value;
  }

private:
  /// Each holds its map, so that no other gets the address.
  std::map<const isl_map *, std::pair<isl::map, Answer>> Entries;
};

/// While one lives, its thread's answers are kept in it. Its isl context must
/// outlive it.
class IslMemo {
public:
  IslMemo() : Outer(std::exchange(Latest, this)) {}
  IslMemo(const IslMemo &) = delete;
  IslMemo &operator=(const IslMemo &) = delete;
  ~IslMemo() { Latest = Outer; }

  /// Returns \p Compute(), which must depend only on \p Keys.
  static auto get(auto Question, const auto &Compute, const auto &...Keys) {
    return Latest ? (Latest->*Question).get(Compute, Keys...) : Compute();
  }

  SetMemo<Range> Ranges;
  SetMemo<Expr> Tests;
  MapMemo<isl::pw_multi_aff> Subscripts;

private:
  static inline thread_local IslMemo *Latest = nullptr;
  IslMemo *Outer;
};

} // namespace accel

#endif
