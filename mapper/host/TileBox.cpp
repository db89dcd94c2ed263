// The boxes of tiles that a permutable band runs by diagonals.

#include "host/TileBox.h"

#include <span>

namespace accel {

using plan::Block;

Range tilesOver(const Range &Values, const Expr &Size) {
  return {floorDiv(Values.Begin, Size), ceilDiv(Values.End, Size)};
}

static bool mentions(const Range &Values, const std::string &Low,
                     const std::string &High) {
  std::set<std::string> Names;
  Values.Begin.collectVariables(Names);
  Values.End.collectVariables(Names);
  return Names.contains(Low) || Names.contains(High);
}

/// Cuts the dimensions of \p Box from \p D on into strips.
static Block strips(const Scope &Here, TileBox Box, size_t D,
                    const std::function<Block(const TileBox &)> &Body) {
  if (D + 1 == Box.size())
    return Body(Box);
  // In tiles. A diagonal of one strip is still enough to fill a GPU.
  const int64_t Length = Box.size() == 2 ? 512 : Box.size() == 3 ? 64 : 16;
  const auto [Dim, Size, Tiles] = Box[D];
  if (lessEqual(Tiles.size(), Length).is(1))
    return strips(Here, Box, D + 1, Body);

  const std::string Name = "_strip" + Dim->Name;
  const std::string Low = Name + "_low", High = Name + "_high";
  const Scope Strip = Here.within(*Dim, parameter(Here.ctx(), Low),
                                  parameter(Here.ctx(), High));
  const Expr First = variable(Name), End = min(First + Length, Tiles.End);
  Block Code{plan::Let{Low, First * Size}, plan::Let{High, End * Size - 1}};
  Expr IsOccupied = 1;
  for (TiledDimension &Later : std::span(Box).subspan(D + 1)) {
    const Range Values = Strip.range(*Later.Dim);
    if (!mentions(Values, Low, High))
      continue;
    const Range Own = tilesOver(Values, Later.Size);
    const std::string From = Name + "_from" + Later.Dim->Name,
                      To = Name + "_to" + Later.Dim->Name;
    Code.emplace_back(plan::Let{From, max(Own.Begin, Later.Tiles.Begin)});
    Code.emplace_back(plan::Let{To, min(Own.End, Later.Tiles.End)});
    Later.Tiles = {variable(From), variable(To)};
    IsOccupied = IsOccupied && less(Later.Tiles.Begin, Later.Tiles.End);
  }
  if (IsOccupied.is(1))
    return strips(Here, Box, D + 1, Body);

  Box[D].Tiles = {First, End};
  append(Code, when(IsOccupied, strips(Strip, Box, D + 1, Body)));
  return {plan::For{Name, Tiles.Begin, Tiles.End, Length,
                    plan::For::Hint::Plain, std::move(Code)}};
}

Block forEachBox(const Scope &Here, const TileBox &Whole,
                 const std::function<Block(const TileBox &)> &Body) {
  return strips(Here, Whole, 0, Body);
}

} // namespace accel
