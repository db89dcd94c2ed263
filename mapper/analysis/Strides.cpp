// Each reference's subscripts and strides in terms of the schedule's loops.

#include "analysis/Strides.h"

#include <span>

namespace accel {

/// What an estimate takes for the value of any variable.
static constexpr int64_t Typical = 1000;

/// \p Value where \p Shifted is \p Shift past typical, and all else typical.
static Expr typicalValue(const Expr &Value, const std::string &Shifted = {},
                         int64_t Shift = 0) {
  return Value.substitute([&](const std::string &Name) {
    return Expr(Name == Shifted ? Typical + Shift : Typical);
  });
}

/// The private copies of a local count as long, dense rows.
static Polynomial typicalOffset(const Access &Use) {
  constexpr int64_t CopiesPerRow = 256, LongestRow = 1 << 20;
  const Array &Of = *Use.Source;
  Expr Offset = 0, CopyStride = Of.ElementBytes;
  for (unsigned D = Of.rank(); D-- > 0;) {
    Expr Stride = D < Of.FreshDepth ? CopyStride : typicalValue(Of.Strides[D]);
    Offset = Offset + Use.Subscripts[D].expr() * Stride;
    CopyStride = min(Stride, LongestRow) * CopiesPerRow;
  }
  return Polynomial(Offset);
}

static bool anyVaries(std::span<const Polynomial> Subscripts,
                      const Dimension &Dim) {
  return any_of(Subscripts, [&](const Polynomial &Subscript) {
    return Subscript.slope(Dim.Name) != 0;
  });
}

bool Access::variesWith(const Dimension &Dim) const {
  return Ref->IsView || anyVaries(Subscripts, Dim);
}

bool Access::changesRow(const Dimension &Dim) const {
  return !Subscripts.empty() &&
         anyVaries(std::span(Subscripts).first(Subscripts.size() - 1), Dim);
}

bool Access::isContiguous(const Dimension &Dim) const {
  return !Subscripts.empty() && !changesRow(Dim) &&
         std::abs(Subscripts.back().slope(Dim.Name).value_or(0)) == 1;
}

int64_t Access::byteStride(const Dimension &Dim) const {
  if (Ref->IsView)
    return Irregular;
  if (std::optional<int64_t> Slope = TypicalOffset.slope(Dim.Name))
    return std::abs(*Slope);
  // A subscript such as `i % 4096` has no slope, but is even for long runs.
  constexpr int64_t LongRun = 64;
  auto Moved = [&, Offset = TypicalOffset.expr()](int64_t Steps) {
    return typicalValue(Offset, Dim.Name, Steps) - typicalValue(Offset);
  };
  const Expr One = Moved(1);
  return One.constant() && Moved(LongRun) == One * LongRun
             ? std::abs(*One.constant())
             : Irregular;
}

Accesses::Accesses(const Scope &Here, const Nest &Tree) : Model(Here.region()) {
  for (unsigned S : Tree.Statements) {
    const isl::set &Domain = Model.Statements[S].Domain;
    const std::vector<Expr> Instance =
        Here.only({S}).at(dimensionsOf(Tree, S)).instance(S);
    for (ReferenceId Id : referencesOf(Model, {S})) {
      const Reference &Ref = lookUp(Model, Id);
      Access &Use = Table[Id] = {Id, &Ref, &Model.Arrays[Ref.Array]};
      if (Ref.IsView)
        continue;
      Use.IsCertain = Ref.Must && Domain.is_subset(Ref.Access.domain());
      if (Use.Source->rank() == 0)
        continue;
      for (const Expr &Subscript : elementOf(Model, Id, Instance, true))
        Use.Subscripts.emplace_back(Subscript);
      Use.TypicalOffset = typicalOffset(Use);
      if (isl::set Inside = interiorPiece(Ref).Domain;
          !Domain.is_subset(Inside))
        Use.Interior = Inside;
    }
  }
}

AccessList Accesses::of(const std::vector<unsigned> &Statements) const {
  AccessList Result;
  for (ReferenceId Id : referencesOf(Model, Statements))
    Result.push_back(&Table.at(Id));
  return Result;
}

} // namespace accel
