// Ownership of an isl context, and operation budgets.

#ifndef ACCEL_MAPPER_ISLCONTEXT_H
#define ACCEL_MAPPER_ISLCONTEXT_H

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
/// fixed number of multiplications. That surfaces as an isl::exception.
/// Counting rather than timing keeps builds reproducible. A
/// context has one budget at a time.
class IslBudget {
public:
  IslBudget(isl::ctx Limited, unsigned long Operations);
  IslBudget(const IslBudget &) = delete;
  IslBudget &operator=(const IslBudget &) = delete;
  ~IslBudget();

  /// Charges this thread's latest budget, if any, for a multiplication.
  static void charge(unsigned long Cost);

private:
  isl_ctx *Context;
  IslBudget *Outer;
  unsigned long Left;
};

} // namespace accel

#endif
