// What the walk over a region finds, before it is assembled into a Region.

#ifndef ACCEL_CLANG_PLUGIN_EXTRACT_MODEL_H
#define ACCEL_CLANG_PLUGIN_EXTRACT_MODEL_H

#include "accel/mapper/Region.h"
#include "directives/Directive.h"
#include "extract/Refusal.h"
#include "extract/ast/AstQueries.h"
#include "extract/symbolic/Symbols.h"

#include "clang/AST/Decl.h"
#include "clang/AST/Stmt.h"

#include <array>
#include <deque>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace accel::extract {

/// A member that a path without subscripts selects, as in `g->dt`.
struct Member {
  int64_t Offset = 0;
  /// An array at the end of a struct may be longer than its type says.
  int64_t Bytes = 0;
  clang::QualType Type;
  std::string Spelling;
  /// See Base::Accessor.
  std::string Accessor;

  bool overlaps(int64_t Begin, int64_t Size) const {
    return Offset < Begin + Size && Begin < Offset + Bytes;
  }
};

/// Bytes [Begin, End) from a base.
struct Extent {
  Polynomial Begin;
  Polynomial End;

  bool operator==(const Extent &) const = default;
};

/// The subscript of an array whose elements are arrays.
struct Row {
  Polynomial Stride;
  Polynomial Index;
};

struct Access;

/// Exactly the bytes that an item of a clause names, such as `b[0:n][1:m]`.
struct Block {
  struct Range {
    Polynomial Stride;
    Polynomial Start;
    Polynomial Length;
  };
  /// Where the element with no subscript but 0 is, as in a Value.
  Polynomial Origin;
  std::vector<Row> Rows;
  /// Outermost first. There is at least one.
  std::vector<Range> Ranges;

  /// \p Made is inside if none of these is negative.
  std::vector<Polynomial> margins(const Access &Made) const;
  /// Where it is not inside, if that is affine.
  std::optional<isl::set> outside(const Access &Made,
                                  SymbolTable &Symbols) const;
};

/// What a clause says about a base, or about one member of it.
struct Annotation {
  std::optional<Member> Within;
  std::optional<Extent> Section;
  std::optional<MapKind> Mapped;
  std::optional<Memory> Requested;
  bool IsReduced = false;
  clang::SourceLocation At;
};

/// A piece of memory: a variable, once for each time that its function is
/// inlined, or whatever a pointer from outside points at.
struct Base {
  enum class Kind : uint8_t {
    Host,  ///< It exists outside the region.
    Local, ///< Declared in the region, or private.
    Inner, ///< Declared inside one statement, whose function holds it.
    Table, ///< A constant with a known value.
    Null,
  };
  Kind Is = Kind::Host;
  /// Its position in RegionModel::Bases.
  unsigned Number = 0;
  std::string Spelling;
  /// If that names a container, what a clause must add, as in `v.data()[0:n]`.
  std::string Accessor;
  /// The variable's type, or the pointee's. A reference that is declared in the
  /// region counts as a pointer.
  clang::QualType Type;
  /// Whether its address may be null or invalid.
  bool IsPointee = false;
  bool IsReference = false;
  /// Whether it is a temporary that stands for one of two objects.
  bool IsSnapshot = false;
  const clang::VarDecl *Declaration = nullptr;
  /// How the function around the region names a host variable, and how
  /// statement functions name an inner variable or a table.
  clang::Expr *Name = nullptr;
  /// The copy that stands for a small variable that no pointer can reach.
  clang::VarDecl *Copy = nullptr;
  std::optional<Symbol> Address;
  unsigned FreshDepth = 0;

  /// Whether it is an integer or a pointer that only its name changes, so that
  /// its value is followed. A pointer's storage holds an offset in bytes.
  bool IsTracked = false;
  /// While an affine loop is stepping it, its storage is stale, and this is
  /// its value after the step.
  std::optional<Polynomial> Stepped;
  /// Whether a pointer from outside the region could reach it.
  bool Escapes = false;
  bool LiveOut = false;
  /// Whether a local stands for it under a `private` clause.
  bool IsPrivatized = false;

  std::optional<Extent> Declared;
  /// From a parameter that is declared as an array, which C does not enforce,
  /// or from a weak variable, which may not exist. Kernels test it.
  std::optional<Extent> Promised;
  /// For private sections, what the region must stay within. Empty for all.
  std::vector<Block> Confined;
  std::vector<Annotation> Annotations;

  bool holdsOffset() const { return IsTracked && !isInteger(Type); }
};

/// An integer, or an address.
struct Value {
  /// For an address, the offset in bytes from `Object`. No product has more
  /// than one symbol that varies.
  Polynomial Poly;
  /// Whether the value only equals `Poly` modulo the size of its type.
  bool Wraps = false;
  NoWrapConditions Pending;

  /// Null for a pointer that may point into one of several.
  Base *Object = nullptr;
  std::optional<Member> Within;
  /// The parts of `Poly` that array types account for, outermost first.
  std::vector<Row> Rows;
  /// What the array types on the way say about subscripts that are data.
  std::optional<isl::set> InBounds;
  /// Inside a packed struct, all the alignment that can be relied on.
  int64_t Alignment = std::numeric_limits<int64_t>::max();

  void limitAlignment(clang::CharUnits Most) {
    Alignment = std::min(Alignment, Most.getQuantity());
  }
};

struct Condition {
  isl::set True;
  NoWrapConditions Pending;
};

/// The variables through which an update is made atomic: if `Flag` is set, it
/// is applied to `Partial`, which is then combined into `*Target`.
struct Redirection {
  clang::VarDecl *Flag = nullptr;
  clang::VarDecl *Partial = nullptr;
  clang::VarDecl *Target = nullptr;
};

struct Access {
  Value Address;
  clang::QualType Type;
  int64_t Bytes = 0;
  /// The instances, and the data, for which it happens.
  isl::set Where;
  bool Reads = false;
  bool Writes = false;
  /// What it writes to a tracked variable, if symbols determine that.
  std::optional<Polynomial> Stored;
  /// The `char *` through which the statement makes it: the address itself or,
  /// if the statement computes the offset, that of the base.
  clang::VarDecl *Pointer = nullptr;
  bool ComputesOffset = false;
  /// If it does: `Pointer + offset`.
  clang::BinaryOperator *Sum = nullptr;
  std::optional<Update> Reduction;
  /// The `Pointer` of the access that records the reduction's position.
  clang::VarDecl *Position = nullptr;
  clang::VarDecl *AtomicFlag = nullptr;
  const clang::Expr *Source = nullptr;
  clang::SourceLocation At;

  Base &object() const { return *Address.Object; }
};

/// A statement's code, before its references are known.
struct Code {
  clang::Stmt *Body = nullptr;
  std::vector<Access> Accesses;
  /// The `int64_t` variables through which it uses symbols.
  std::map<Symbol, clang::VarDecl *> Operands;
  /// Its other variables, which are all declared at its start.
  std::vector<clang::VarDecl *> Variables;
  int64_t Cost = 0;
  bool HasLoop = false;
  /// If it is `Sum += Left * Right`, those three lvalues.
  std::optional<std::array<const clang::Expr *, 3>> Factors;
};

struct ModelLoop {
  Loop Described;
  Symbol Dimension = 0;
  /// Loops and statements are numbered together, in source order.
  unsigned Order = 0;
  /// If the dimension runs from 0 to just below something invariant, that.
  std::optional<Polynomial> Trips;
};

struct ModelStatement {
  Code Contents;
  isl::set Domain;
  std::vector<unsigned> Loops;
  unsigned Order = 0;
  clang::SourceLocation At;
};

/// A load that became a parameter.
struct Hoist {
  const clang::Expr *Load = nullptr;
  Base *Object = nullptr;
  Polynomial Offset;
  int64_t Bytes = 0;
};

/// Loads, with their bases' spellings, of memory that the region writes. One
/// walk finds them out too late, and the next one starts from them.
using VariantLoads = std::set<std::pair<const clang::Expr *, std::string>>;

struct RegionModel {
  explicit RegionModel(isl::ctx Context) : Symbols(Context) {}

  SymbolTable Symbols;
  std::deque<Base> Bases;
  std::vector<ModelLoop> Loops;
  std::vector<ModelStatement> Statements;
  std::vector<Hoist> Hoists;
  /// The copies of constants that statement functions refer to.
  std::vector<clang::VarDecl *> Tables;
  /// Why the first loop that is not in the model is not.
  std::optional<Refusal> FirstOpaqueLoop;
  std::vector<Refusal> Warnings;
  /// The parameter that holds the `if` clause.
  std::optional<Symbol> IfClause;
};

} // namespace accel::extract

#endif
