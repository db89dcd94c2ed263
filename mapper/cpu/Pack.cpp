// Copies the operands that a register tile reuses to dense panels.
//
//   for (block of lanes) for (block of steps) {
//     pack what depends on lane and step: it stays in the second-level cache
//     for (rows) {
//       pack what depends on row and step: it stays in the first-level cache
//       for (strip of lanes) bundle
//     }
//   }
//
// A panel is indexed by the loops, not by the array's subscripts, so its
// elements lie in the order of their use whatever the array's layout.

#include "cpu/Pack.h"

#include "cpu/Bundle.h"
#include "cpu/Strips.h"

#include <algorithm>
#include <bit>

namespace accel::cpu {

using plan::Block;
using Hint = plan::For::Hint;

static constexpr const char *FirstPackedLane = "_lanes0";
static constexpr const char *FirstStep = "_step0";

namespace {
/// References that read the same element at each point of two dimensions.
using Operand = std::vector<ReferenceId>;

class Packer {
public:
  Packer(Draft &Kernel, const Nest &Tree, const Shape &Bundle)
      : Kernel(Kernel), Model(Kernel.Model), Tree(Tree), Bundle(Bundle),
        Step(Tree.Band.front()) {}

  Block run(const Scope &Here, const Places &Where);

private:
  std::vector<Operand> findOperands(const Scope &Here, const Dimension &Along,
                                    const Dimension &Reused,
                                    const Places &Where) const;
  Block copy(const Scope &Point, const Operand &Which, const Expr &Index,
             int64_t Elements, Places &Where);
  Range panels(const Scope &Here) const;
  Block loopOverPanels(const Scope &Here, const BodyBuilder &Body) const;
  Block packLanes(const Scope &Here, const Operand &Which, Places &Where);
  Block packRows(const Scope &Rows, const Operand &Which, Places &Where);
  Block runBlock(const Scope &Here, Places Where);

  Draft &Kernel;
  const Region &Model;
  const Nest &Tree;
  const Shape &Bundle;
  const Dimension &Step;
  std::vector<Operand> ByLane, ByRow;
  /// The steps in a block.
  int64_t Depth = 0;
};
} // namespace

/// The operands that move with the step and \p Along, but not with \p Reused,
/// and that nothing writes meanwhile.
std::vector<Operand> Packer::findOperands(const Scope &Here,
                                          const Dimension &Along,
                                          const Dimension &Reused,
                                          const Places &Where) const {
  std::vector<Operand> Result;
  const Scope Point = Here.at(Step).at(Along);
  for (ReferenceId Id : referencesOf(Model, Tree.Statements)) {
    const Reference &Ref = lookUp(Model, Id);
    const Profile &Estimates = Kernel.Estimates;
    if (Ref.Writes || !mayStage(Kernel, Id, Memory::Shared) ||
        !Where.Arrays.contains(Ref.Array) || Estimates.step(Id, Reused) != 0 ||
        Estimates.step(Id, Along) == 0 || Estimates.step(Id, Step) == 0 ||
        !Point.footprint({Id}).is_singleton() ||
        mayBeWritten(Here, Tree.Statements, Id))
      continue;
    auto Same = std::ranges::find_if(Result, [&](const Operand &Earlier) {
      const Reference &Other = lookUp(Model, Earlier.front());
      return Other.Array == Ref.Array && Other.Offset == Ref.Offset &&
             Other.Type == Ref.Type &&
             Point.footprint(Earlier).is_equal(Point.footprint({Id}));
    });
    (Same == Result.end() ? Result.emplace_back() : *Same).push_back(Id);
  }
  return Result;
}

/// Moves an operand to element \p Index of a new buffer. Returns the copy of
/// its element at \p Point.
Block Packer::copy(const Scope &Point, const Operand &Which, const Expr &Index,
                   int64_t Elements, Places &Where) {
  const Reference &Ref = lookUp(Model, Which.front());
  plan::Address Packed{Kernel.addWorkerBuffer("packed", Elements * Ref.Bytes),
                       Index * Ref.Bytes};
  for (ReferenceId Id : Which)
    Where.stage(Id, Packed);
  isl::set Element = Point.footprint(Which);
  return when(Point.test(whereNonEmpty(Element)),
              {plan::Copy{Packed,
                          Where.Arrays.at(Ref.Array).address(
                              onlyElement(Element), Ref.Offset),
                          Ref.Bytes, alignmentOf(Model, Ref), Ref.Type}});
}

/// Covers the lanes that are used \p Here, from the start of a panel.
Range Packer::panels(const Scope &Here) const {
  const Expr Origin = variable(FirstPackedLane);
  const Range Used = Here.range(*Bundle.Lane);
  return {Origin +
              max(Used.Begin - Origin, 0) / Bundle.strip() * Bundle.strip(),
          min(Used.End, Origin + Bundle.packedStrip())};
}

Block Packer::loopOverPanels(const Scope &Here, const BodyBuilder &Body) const {
  const Range Used = panels(Here);
  const Scope Strip = Here.within(*Bundle.Lane, FirstLane, Bundle.strip())
                          .assuming(FirstLane, FirstPackedLane,
                                    Bundle.packedStrip() - Bundle.strip() + 1);
  return {plan::For{FirstLane, Used.Begin, Used.End, Bundle.strip(),
                    Hint::Plain, provided(Strip, Strip.whereAnyRuns(), Body)}};
}

Block Packer::packLanes(const Scope &Here, const Operand &Which,
                        Places &Where) {
  const Dimension &Lane = *Bundle.Lane;
  const Expr First = variable(FirstLane);
  const Expr Index =
      (First - variable(FirstPackedLane)) * Depth +
      (variable(Step.Name) - variable(FirstStep)) * Bundle.strip() +
      (variable(Lane.Name) - First);
  auto CopyStrip = [&](const Scope &Strip) -> Block {
    Scope Each = Strip.at(Lane).assuming(Lane.Name, FirstLane, Bundle.strip());
    Block Body{plan::Let{Lane.Name, First + variable("_part") * Bundle.Width +
                                        variable(LaneIndex)}};
    append(Body, copy(Each, Which, Index, Bundle.packedStrip() * Depth, Where));
    return {plan::Lanes{LaneIndex,
                        Bundle.Width,
                        {plan::For{"_part", 0, Bundle.Vectors, 1, Hint::Unroll,
                                   std::move(Body)}}}};
  };
  const ReferenceId Id = Which.front();
  Kernel.explain(lookUp(Model, Id).Array, Memory::Shared,
                 "packed " + std::to_string(Depth) + "×" +
                     std::to_string(Bundle.packedStrip()) +
                     " at a time, and reused along " + Bundle.Jam->Spelling);
  // The inner loop follows the array's rows.
  if (Kernel.Estimates.step(Id, Lane) < Kernel.Estimates.step(Id, Step))
    return loopOver(Here, Step, Hint::Plain, [&](const Scope &Inside) {
      return loopOverPanels(Inside, CopyStrip);
    });
  return loopOverPanels(Here, [&](const Scope &Strip) {
    return loopOver(Strip, Step, Hint::Plain, CopyStrip);
  });
}

Block Packer::packRows(const Scope &Rows, const Operand &Which, Places &Where) {
  const Expr Index = (variable(Step.Name) - variable(FirstStep)) * Bundle.Rows +
                     (variable(Bundle.Jam->Name) - variable(FirstRow));
  Kernel.explain(lookUp(Model, Which.front()).Array, Memory::Shared,
                 "packed " + std::to_string(Depth) + "×" +
                     std::to_string(Bundle.Rows) +
                     " at a time, and reused along " + Bundle.Lane->Spelling);
  return loopOver(Rows, Step, Hint::Plain, [&](const Scope &Inside) -> Block {
    Block Body{
        plan::Let{Bundle.Jam->Name, variable(FirstRow) + variable(LaneIndex)}};
    append(Body, copy(Inside.at(*Bundle.Jam), Which, Index, Bundle.Rows * Depth,
                      Where));
    return {plan::Lanes{LaneIndex, std::bit_ceil<unsigned>(Bundle.Rows),
                        std::move(Body)}};
  });
}

Block Packer::runBlock(const Scope &Here, Places Where) {
  Block Code;
  for (const Operand &Each : ByLane)
    append(Code, packLanes(Here, Each, Where));
  append(Code, stripMine(Here, *Bundle.Jam, FirstRow, Bundle.Rows,
                         [&](const Scope &Rows) {
                           Block Body;
                           for (const Operand &Each : ByRow)
                             append(Body, packRows(Rows, Each, Where));
                           append(Body, runStrips(Kernel, Rows, panels(Rows),
                                                  Tree, Bundle, Where));
                           return Body;
                         }));
  return Code;
}

Block Packer::run(const Scope &Here, const Places &Where) {
  ByLane = findOperands(Here, *Bundle.Lane, *Bundle.Jam, Where);
  ByRow = findOperands(Here, *Bundle.Jam, *Bundle.Lane, Where);
  // Rows that are contiguous already stay where they are.
  std::erase_if(ByRow, [&](const Operand &Each) {
    return Kernel.Estimates.step(Each.front(), Step) < CacheLine;
  });
  int64_t Bytes = 0;
  for (const Operand &Each : ByLane)
    Bytes += lookUp(Model, Each.front()).Bytes * Bundle.packedStrip();
  Depth = std::clamp<int64_t>(Kernel.Machine.SharedBytes /
                                  std::max<int64_t>(Bytes, 1) / 16 * 16,
                              16, Shape::PanelDepth);
  return stripMine(Here, *Bundle.Lane, FirstPackedLane, Bundle.packedStrip(),
                   [&](const Scope &Lanes) {
                     return stripMine(Lanes, Step, FirstStep, Depth,
                                      [&](const Scope &Inside) {
                                        return runBlock(Inside, Where);
                                      });
                   });
}

Block runPacked(Draft &Kernel, const Scope &Here, const Nest &Tree,
                const Shape &Bundle, const Places &Where) {
  return Packer(Kernel, Tree, Bundle).run(Here, Where);
}

} // namespace accel::cpu
