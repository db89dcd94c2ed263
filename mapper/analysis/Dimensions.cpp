// Lists of the schedule's loops.

#include "analysis/Dimensions.h"

namespace accel {

Scope atEach(Scope Outer, const Dimensions &Band) {
  for (const Dimension *Dim : Band)
    Outer = Outer.at(*Dim);
  return Outer;
}

Dimensions bandOf(const Nest &Tree) {
  Dimensions Result;
  for (const Dimension &Dim : Tree.Band)
    Result.push_back(&Dim);
  return Result;
}

} // namespace accel
