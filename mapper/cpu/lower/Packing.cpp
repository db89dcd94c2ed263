// Copies the operands that a register tile reuses to dense panels, as in BLIS.
//
//   for (block of lanes) for (block of steps) {
//     pack what depends on lane and step: it stays in the second-level cache
//     for (rows) {
//       pack what depends on row and step: it stays in the first-level cache
//       for (strip of lanes) micro-kernel
//     }
//   }
//
// A panel is indexed by the loops, not by the array's subscripts, so its
// elements lie in the order of their use whatever the array's layout. Each
// iteration still runs its blocks of steps in order, so no sum is reordered.
// Only operands that nothing in the loop may write are packed; see
// choosePacking. A step is an iteration of the inner loop, k in a product.

#include "cpu/lower/Lower.h"

#include <fmt/core.h>

#include <bit>

namespace accel::cpu {

using plan::Block;
using Hint = plan::For::Hint;

static constexpr const char *FirstPackedLane = "_lanes0";
static constexpr const char *FirstStep = "_step0";

namespace {
struct Packer {
  const Lowering &Kernel;
  const MicroKernel &Micro;
  const Dimension &Step;
  const Packing Panels;

  plan::Address addPanel(const ReferenceGroup &Operand, int64_t Width,
                         const Expr &Index, const Dimension &Reused) const;
  Block fill(const Scope &Here, const ReferenceGroup &Operand,
             const plan::Address &Panel, AddressMap &Addresses) const;
  Range lanesUsed(const Scope &Here) const;
  Block loopOverStrips(const Scope &Here, const BodyBuilder &Body) const;
  Block packLanes(const Scope &Here, const ReferenceGroup &Operand,
                  AddressMap &Addresses) const;
  Block packRows(const Scope &Rows, const ReferenceGroup &Operand,
                 AddressMap &Addresses) const;
  Block runBlock(const Scope &Here, MicroNest Work) const;
};
} // namespace

/// Returns element \p Index of a new panel with \p Width elements for each
/// step.
plan::Address Packer::addPanel(const ReferenceGroup &Operand, int64_t Width,
                               const Expr &Index,
                               const Dimension &Reused) const {
  const int64_t Bytes = Operand.field().Bytes;
  Kernel.Memories.explain(
      Operand.array(), Memory::Shared,
      fmt::format("packed {}×{} at a time, and reused along {}", Panels.Depth,
                  Width, Reused.Spelling));
  return {
      Kernel.Memories.addWorkerBuffer("packed", Width * Panels.Depth * Bytes),
      Index * Bytes};
}

/// Points \p Operand at \p Panel, and copies its one element \p Here.
Block Packer::fill(const Scope &Here, const ReferenceGroup &Operand,
                   const plan::Address &Panel, AddressMap &Addresses) const {
  Addresses.redirect(Operand, Panel);
  const isl::set Element = Operand.touched(Here);
  return when(Here.test(whereNonEmpty(Element)),
              {copyIn(Kernel.Facts, Addresses, Operand.front(),
                      onlyElement(Element), Panel)});
}

/// Covers the lanes that are used \p Here, from the start of a strip.
Range Packer::lanesUsed(const Scope &Here) const {
  const Expr Origin = variable(FirstPackedLane);
  const Range Used = Here.range(*Micro.Lane);
  return {Origin + max(Used.Begin - Origin, 0) / Micro.strip() * Micro.strip(),
          min(Used.End, Origin + Micro.packedStrip())};
}

Block Packer::loopOverStrips(const Scope &Here, const BodyBuilder &Body) const {
  const Range Used = lanesUsed(Here);
  const Scope Strip = Here.within(*Micro.Lane, FirstLane, Micro.strip())
                          .assuming(FirstLane, FirstPackedLane,
                                    Micro.packedStrip() - Micro.strip() + 1);
  return {plan::For{FirstLane, Used.Begin, Used.End, Micro.strip(), Hint::Plain,
                    provided(Strip, Strip.whereAnyRuns(), Body)}};
}

Block Packer::packLanes(const Scope &Here, const ReferenceGroup &Operand,
                        AddressMap &Addresses) const {
  const Dimension &Lane = *Micro.Lane;
  const Expr First = variable(FirstLane), Part = variable("_part");
  const plan::Address Panel =
      addPanel(Operand, Micro.packedStrip(),
               (First - variable(FirstPackedLane)) * Panels.Depth +
                   (variable(Step.Name) - variable(FirstStep)) * Micro.strip() +
                   (variable(Lane.Name) - First),
               *Micro.Jam);
  auto CopyStrip = [&](const Scope &Strip) -> Block {
    Block Body{
        plan::Let{Lane.Name, First + Part * Micro.Width + variable(LaneIndex)}};
    append(Body,
           fill(Strip.at(Lane).assuming(Lane.Name, FirstLane, Micro.strip()),
                Operand, Panel, Addresses));
    return {plan::Lanes{LaneIndex,
                        Micro.Width,
                        {plan::For{Part.name(), 0, Micro.Vectors, 1,
                                   Hint::Unroll, std::move(Body)}}}};
  };
  // The inner loop follows the array's rows.
  if (Operand.front().byteStride(Lane) < Operand.front().byteStride(Step))
    return loopOver(Here, Step, Hint::Plain, [&](const Scope &Inside) {
      return loopOverStrips(Inside, CopyStrip);
    });
  return loopOverStrips(Here, [&](const Scope &Strip) {
    return loopOver(Strip, Step, Hint::Plain, CopyStrip);
  });
}

Block Packer::packRows(const Scope &Rows, const ReferenceGroup &Operand,
                       AddressMap &Addresses) const {
  const Dimension &Jam = *Micro.Jam;
  const plan::Address Panel =
      addPanel(Operand, Micro.Rows,
               (variable(Step.Name) - variable(FirstStep)) * Micro.Rows +
                   (variable(Jam.Name) - variable(FirstRow)),
               *Micro.Lane);
  // One element at a time is faster than a gather.
  if (!Operand.front().isContiguous(Jam))
    return loopOver(Rows, Jam, Hint::Plain, [&](const Scope &Row) {
      return loopOver(Row, Step, Hint::Plain, [&](const Scope &Element) {
        return fill(Element, Operand, Panel, Addresses);
      });
    });
  return loopOver(Rows, Step, Hint::Plain, [&](const Scope &Inside) -> Block {
    Block Body{plan::Let{Jam.Name, variable(FirstRow) + variable(LaneIndex)}};
    append(Body, fill(Inside.at(Jam), Operand, Panel, Addresses));
    return {plan::Lanes{LaneIndex, std::bit_ceil<unsigned>(Micro.Rows),
                        std::move(Body)}};
  });
}

Block Packer::runBlock(const Scope &Here, MicroNest Work) const {
  Block Code;
  for (const ReferenceGroup &Operand : Panels.ByLane)
    append(Code, packLanes(Here, Operand, Work.Addresses));
  auto RunRows = [&](const Scope &Rows) {
    Block Body;
    for (const ReferenceGroup &Operand : Panels.ByRow)
      append(Body, packRows(Rows, Operand, Work.Addresses));
    append(Body, lowerRowOfBoxes(Kernel, Rows, lanesUsed(Rows), Work));
    return Body;
  };
  append(Code, loopOverTiles(Kernel, Here, Micro.reusingLoops(),
                             [&](const Scope &Inside) {
                               return stripMine(Inside, *Micro.Jam, FirstRow,
                                                Micro.Rows, RunRows);
                             }));
  return Code;
}

Block lowerPacked(const Lowering &Kernel, const Scope &Here,
                  const MicroNest &Work) {
  const MicroKernel &Micro = Work.Micro;
  const Packer Pack{
      Kernel, Micro, Work.Tree.Band.front(),
      choosePacking(Kernel.Facts, Work.Addresses, Here, Work.Tree, Micro)};
  auto RunLanes = [&](const Scope &Lanes) {
    return stripMine(
        Lanes, Pack.Step, FirstStep, Pack.Panels.Depth,
        [&](const Scope &Steps) { return Pack.runBlock(Steps, Work); });
  };
  return stripMine(Here, *Micro.Lane, FirstPackedLane, Micro.packedStrip(),
                   RunLanes);
}

} // namespace accel::cpu
