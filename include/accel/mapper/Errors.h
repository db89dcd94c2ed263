// The two failures that are not the fault of a region's code.

#ifndef ACCEL_MAPPER_ERRORS_H
#define ACCEL_MAPPER_ERRORS_H

#include <source_location>
#include <stdexcept>
#include <string>
#include <string_view>

namespace accel {

/// A bug in accel. Whoever catches it falls back to code that is known to be
/// right, and must tell the user.
struct InternalError : std::logic_error {
  using logic_error::logic_error;
};

/// The reason that is given for what an InternalError has prevented.
inline constexpr const char *InternalErrorRefusal = "accel has a bug";

/// An analysis has used up its budget. See withinBudget.
struct BudgetSpent : std::runtime_error {
  BudgetSpent() : runtime_error("the budget is spent") {}
};

/// An assertion that stays in release builds. \p Invariant says what should be
/// true, as in "every statement has a loop".
inline void
ensure(bool Holds, std::string_view Invariant,
       std::source_location Where = std::source_location::current()) {
  if (Holds) [[likely]]
    return;
  std::string_view File = Where.file_name();
  throw InternalError(std::string(File.substr(File.rfind('/') + 1)) + ":" +
                      std::to_string(Where.line()) + ": expected that " +
                      std::string(Invariant));
}

} // namespace accel

#endif
