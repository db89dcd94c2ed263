// Ownership of an isl context, and operation budgets.

#ifndef ACCEL_MAPPER_ISLCONTEXT_H
#define ACCEL_MAPPER_ISLCONTEXT_H

#include "accel/mapper/Errors.h"

#include <isl/cpp.h>
#include <isl/options.h>

namespace accel {

/// Must outlive every isl object made in it.
class IslContext {
public:
  IslContext() : Context(isl_ctx_alloc()) {
    isl_options_set_on_error(Context, ISL_ON_ERROR_CONTINUE);
  }
  IslContext(const IslContext &) = delete;
  IslContext &operator=(const IslContext &) = delete;
  ~IslContext() { isl_ctx_free(Context); }

  operator isl::ctx() const { return Context; }

private:
  isl_ctx *Context;
};

/// While it lives, isl fails after \p Operations more operations, or after a
/// fixed number of multiplications. Counting rather than timing keeps builds
/// reproducible. A context has one budget at a time. Use withinBudget.
class IslBudget {
public:
  IslBudget(isl::ctx Limited, unsigned long Operations);
  IslBudget(const IslBudget &) = delete;
  IslBudget &operator=(const IslBudget &) = delete;
  ~IslBudget();

  bool isSpent() const;
  /// Throws if isl has failed in a call whose result nobody has tested.
  void checkForErrors() const;

  /// Charges this thread's latest budget, if any, for a multiplication.
  static void charge(unsigned long Cost);

private:
  isl_ctx *Context;
  IslBudget *Outer;
  unsigned long Left;
};

/// Returns \p Compute(), or throws BudgetSpent if that takes more than
/// \p Operations. Once the budget is spent every call of isl fails, so neither
/// a result nor another exception can be believed. Any other failure of isl is
/// a bug, and becomes an InternalError.
template <typename Function>
auto withinBudget(isl::ctx Context, unsigned long Operations,
                  const Function &Compute) {
  IslBudget Budget(Context, Operations);
  try {
    auto Result = Compute();
    Budget.checkForErrors();
    return Result;
  } catch (const isl::exception &Failure) {
    if (Budget.isSpent())
      throw BudgetSpent();
    throw InternalError(Failure.what());
  } catch (...) {
    if (Budget.isSpent())
      throw BudgetSpent();
    throw;
  }
}

} // namespace accel

#endif
