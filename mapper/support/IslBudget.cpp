// Bounds the time that isl takes, by counting its operations and its
// arithmetic.
//
// One operation, a pivot, may take from microseconds to many milliseconds, as
// its tableau and its numbers grow. So IslIntegers.cpp charges for each
// multiplication.

#include "accel/mapper/IslContext.h"

#include <algorithm>
#include <utility>

#include <isl/val.h>

namespace accel {

/// A budget's multiplications, counted in machine words: about two seconds. A
/// 5×5 block solver that is written out element by element needs two thirds.
static constexpr unsigned long Multiplications = 40'000'000;

[[gnu::tls_model("initial-exec")]] static thread_local IslBudget *Latest;

IslBudget::IslBudget(isl::ctx Limited, unsigned long Operations)
    : Context(Limited.get()), Outer(std::exchange(Latest, this)),
      Left(Multiplications) {
  isl_ctx_reset_operations(Context);
  isl_ctx_set_max_operations(Context, Operations);
}

IslBudget::~IslBudget() {
  Latest = Outer;
  isl_ctx_set_max_operations(Context, 0);
  isl_ctx_reset_error(Context);
}

/// isl does not expose its count. But an allocation is one operation, and so
/// fails exactly when the budget is spent.
bool IslBudget::isSpent() const {
  isl_val *Probe = isl_val_zero(Context);
  isl_val_free(Probe);
  return !Probe;
}

void IslBudget::checkForErrors() const {
  if (isl_ctx_last_error(Context) != isl_error_none)
    isl::exception::throw_last_error(Context);
}

void IslBudget::charge(unsigned long Cost) {
  if (!Latest)
    return;
  Latest->Left -= std::min(Latest->Left, Cost);
  if (Latest->Left == 0)
    isl_ctx_set_max_operations(Latest->Context, 1);
}

} // namespace accel
