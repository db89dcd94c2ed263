// Hands out a kernel's names and memory.

#include "cpu/place/Allocator.h"

#include <fmt/core.h>

namespace accel::cpu {

std::string Allocator::fresh(const std::string &Stem) {
  return fmt::format("_{}{}_{}", Stem, Number, Named++);
}

std::string Allocator::addWorkerBuffer(const std::string &Stem,
                                       const Expr &Bytes) {
  if (Bytes.constant().value_or(0) > MaxWorkerBytes)
    throw Unmappable{"each worker would need over 1 GB of scratch memory"};
  Built.Shared.push_back({fresh(Stem), Memory::Shared, Bytes, CacheLine});
  return Built.Shared.back().Name;
}

std::string Allocator::addCopies(const std::string &Stem, const Expr &Bytes,
                                 const Slot &Own) {
  const int64_t Copies = Own.Count * Own.Width;
  if (Copies > 1 && !Bytes.constant())
    LaneCopyBytes = LaneCopyBytes + Bytes * Copies;
  return addWorkerBuffer(Stem, Bytes * Copies);
}

plan::Block Allocator::placeLocals(const Scope &Iteration, const Nest &Tree,
                                   const Slot &Own, StorageMap &Placed) {
  plan::Block Code;
  for (unsigned Local : localsSpanning(Facts.Model, Tree, Placed)) {
    Storage &Copy = Placed[Local] =
        storageFor(Iteration, referencesOf(Facts.Model, Tree.Statements, Local),
                   fresh("local"), Memory::Private);
    const Expr One = Copy.Buffer.Bytes, All = One * Own.Count;
    if (lessEqual(All * Own.Width, Facts.Tune.MaxStackBytes).is(1)) {
      Copy.Offset = Own.Index * One;
      Copy.Buffer.Bytes = All;
      Code.emplace_back(plan::Allocate{Copy.Buffer});
      explain(Local, Memory::Private, "each iteration has its own copy");
    } else {
      Copy.Offset = (Own.Index * Own.Width + Own.Lane) * One;
      Copy.Buffer = {addCopies("local", One, Own), Memory::Shared};
      explain(Local, Memory::Shared, "each worker has its own copy");
    }
  }
  return Code;
}

std::optional<Storage> Allocator::placeGathered(const Scope &Iteration,
                                                const Access &Use,
                                                const Slot &Own) {
  const int64_t Bytes = Use.Ref->Bytes;
  Storage Copy =
      storageFor(Iteration, {Use.Id}, fresh("gathered"), Memory::Private);
  const Expr Elements = volume(Copy.Sizes);
  if (lessEqual(Elements * Own.Count * Bytes * Own.Width,
                Facts.Tune.MaxStackBytes)
          .is(1)) {
    // The emitter interleaves the lanes of a private buffer.
    Copy.makeDense(Copy.Sizes.size(), Own.Count * Bytes);
    Copy.Offset = Own.Index * Bytes;
  } else if (Facts.mayCopy(Use, Memory::Shared) && Copy.Sizes.size() >= 2 &&
             Elements == Copy.Sizes.back()) {
    // Of a larger box, only one row is sure to be small beside the array.
    Copy.makeDense(Copy.Sizes.size(), Own.Count * Bytes * Own.Width);
    Copy.Offset = (Own.Index * Own.Width + Own.Lane) * Bytes;
    Copy.Buffer = {addCopies("gathered", Elements * Bytes, Own),
                   Memory::Shared};
  } else {
    return std::nullopt;
  }
  explain(Use.Ref->Array, Copy.Buffer.Space,
          "gathered once, and reused by each lane");
  return Copy;
}

void Allocator::explain(unsigned Array, Memory Space,
                        const std::string &Reason) {
  const std::string &Name = Facts.Model.Arrays[Array].Spelling;
  if (none_of(Built.Placements, [&](const plan::Placement &Said) {
        return Said.Array == Name && Said.Space == Space;
      }))
    Built.Placements.push_back({Name, Space, Reason});
}

plan::Kernel Allocator::finish() {
  for (const Access *Use : Facts.Uses.of(Facts.Tree.Statements))
    if (!has(Built.Placements, Use->Source->Spelling, &plan::Placement::Array))
      explain(Use->Ref->Array, Memory::Global,
              isPassedByValue(Facts.Model, Use->Ref->Array)
                  ? "only read, so passed by value"
                  : "used in place");
  return std::move(Built);
}

} // namespace accel::cpu
