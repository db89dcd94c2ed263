// Finds the definitions of the routines that a program calls.

#include "device/Routines.h"

#include "support/Diagnostics.h"

#include <algorithm>
#include <fmt/format.h>

namespace accel::runtime {

static const char *orNull(const std::string &Reason) {
  return Reason.empty() ? nullptr : Reason.c_str();
}

/// Why the linked record does not describe the function that the original code
/// calls, or null if it does.
static const char *mismatchOf(const accel_import &Import) {
  if (!Import.definition)
    return "was not compiled with '#pragma accel routine'";
  if (Import.definition->signature != Import.signature)
    return "was compiled with another type, or by another version of accel";
  if (Import.definition->function != Import.function)
    return "has been replaced by another function of that name";
  return nullptr;
}

void Routines::add(const accel_import *Imports) {
  for (; Imports && Imports->name; ++Imports)
    add(*Imports);
}

void Routines::add(const accel_import &Import) {
  if (const char *Mismatch = mismatchOf(Import)) {
    Unchecked = fmt::format("'{}' {}", Import.name, Mismatch);
    return;
  }
  const accel_routine &Found = *Import.definition;
  if (std::ranges::count(Definitions, &Found))
    return;
  if (std::ranges::count(Callers, &Found)) {
    Unportable =
        fmt::format("'{}' is recursive, and cannot run on a GPU", Import.name);
    return;
  }
  if (Found.gpu_refusal)
    Unportable = fmt::format("in '{}': {}", Import.name, Found.gpu_refusal);
  if (Found.flags & ACCEL_ROUTINE_INDIRECT)
    Unconfined =
        fmt::format("'{}' follows or stores pointers, so it may touch the "
                    "memory of other iterations",
                    Import.name);
  if (Found.flags & ACCEL_ROUTINE_LEAVES)
    Unconfined = fmt::format("'{}' may throw or end the program", Import.name);
  IsInexact |= (Found.flags & ACCEL_ROUTINE_INEXACT) != 0;
  Callers.push_back(&Found);
  add(Found.imports);
  Callers.pop_back();
  Definitions.push_back(&Found);
}

const char *Routines::refusal(const accel_request &Request) const {
  // `independent` covers whatever the loop calls.
  if (Request.inspection &&
      Request.inspection->survey->flags & ACCEL_SURVEY_INDEPENDENT)
    return nullptr;
  return orNull(Unchecked.empty() ? Unconfined : Unchecked);
}

const char *Routines::gpuRefusal(const accel_request &Request) const {
  // The host's scan and the kernels must compute the same addresses.
  if (const accel_inspection *Run = Request.inspection;
      IsInexact && Run && (Run->survey->scan || Run->survey->find))
    return "a routine that rounds differently on a GPU may decide what it "
           "touches";
  return orNull(Unchecked.empty() ? Unportable : Unchecked);
}

std::string Routines::link(std::string Ptx) const {
  // Callers go first, so that no function is declared after its definition.
  std::for_each(Definitions.rbegin(), Definitions.rend(),
                [&](const accel_routine *Routine) { Ptx += Routine->ptx; });
  return Ptx;
}

} // namespace accel::runtime
