// Where the elements of an array are kept, and the calls that reach them.

#ifndef ACCEL_MAPPER_ANALYSIS_STORAGE_H
#define ACCEL_MAPPER_ANALYSIS_STORAGE_H

#include "analysis/Scope.h"

#include <functional>
#include <map>

namespace accel {

/// Element e is at byte `Offset + sum((e[d] - Origin[d]) * Strides[d])`.
struct Storage {
  plan::Buffer Buffer;
  Expr Offset;
  std::vector<Expr> Origin;
  /// Absent for an array's own storage.
  std::vector<Expr> Sizes;
  std::vector<Expr> Strides;

  plan::Address address(const std::vector<Expr> &Element,
                        const Expr &Field = 0) const;
  /// Makes the first \p Rank subscripts dense and row-major, over items of
  /// \p ItemBytes, and sizes the buffer to match.
  void makeDense(size_t Rank, Expr ItemBytes);
};

/// The storage of each array that has any so far, by index.
using StorageMap = std::map<unsigned, Storage>;

/// The user's own storage for each array that is not a local.
StorageMap userStorage(const Region &Model);

/// A dense box for all that \p References, to one array, access from \p Here.
/// Each side is a constant if one will do, and otherwise a function of the
/// region's parameters alone. If a view is among the references, the source's
/// strides are kept.
Storage storageFor(const Scope &Here,
                   const std::vector<ReferenceId> &References, std::string Name,
                   Memory Space);

/// Whether all instances that access an element of \p Array through
/// \p Statements agree in \p Dim, so that each iteration can have its own copy.
bool isPrivatizable(const Region &Model,
                    const std::vector<unsigned> &Statements, unsigned Array,
                    const Dimension &Dim);

/// The locals that \p Tree uses, and that have no storage yet.
std::vector<unsigned> unplacedLocals(const Region &Model, const Nest &Tree,
                                     const StorageMap &Placed);

/// Those of them that need storage around \p Tree, because their values pass
/// between its children or between iterations of its band.
std::vector<unsigned> localsSpanning(const Region &Model, const Nest &Tree,
                                     const StorageMap &Placed);

/// { S[i,j] -> A[...] } as a function, for a reference that is not a view.
isl::pw_multi_aff subscriptFunction(const Reference &Ref);

/// The piece of that function that applies away from clamps and wrap-arounds.
struct Piece {
  isl::set Domain;
  isl::multi_aff Subscripts;
};
Piece interiorPiece(const Reference &Ref);

/// The element whose address \p Id passes at \p Instance. With \p Interior, the
/// instance is known to lie in the interior piece.
std::vector<Expr> elementOf(const Region &Model, ReferenceId Id,
                            const std::vector<Expr> &Instance,
                            bool Interior = false);

/// The alignment of the field that \p Ref accesses.
int64_t alignmentOf(const Region &Model, const Reference &Ref);

using AddressFinder = std::function<plan::Address(ReferenceId)>;

/// Runs one instance of a statement, without its guard.
plan::Node callStatement(const Region &Model, unsigned Statement,
                         const std::vector<Expr> &Instance,
                         const AddressFinder &AddressOf, bool Atomic = false);

/// Stands for the Function of a statement that the mapper added, which copies
/// its second reference to its first.
inline constexpr FunctionIndex CopyFunction = ~0U;

Expr volume(const std::vector<Expr> &Sizes);
bool isOneElement(const Storage &Box);

/// The coordinates of the \p Index-th element of a box, in row-major order.
std::vector<Expr> delinearize(Expr Index, const std::vector<Expr> &Sizes);
/// The subscripts of the \p Index-th element of \p Box.
std::vector<Expr> elementAt(const Storage &Box, const Expr &Index);

/// Loops over a box of elements, and the subscripts inside those loops.
plan::Block loopOverElements(const Storage &Box, plan::Block Body);
std::vector<Expr> elementIn(const Storage &Box);

/// The subscripts of the only element of \p Footprint.
std::vector<Expr> onlyElement(const isl::set &Footprint);

} // namespace accel

#endif
