// What the walk over a region finds: its loops, statements and accesses, with
// each address as a polynomial offset in bytes from a base.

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
  /// Very large for a flexible array member, which may be longer than its type
  /// says.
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

/// One subscript of a multidimensional array type, with its stride in bytes.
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
  /// The address of the item's element [0]...[0], as in a Value.
  Polynomial Origin;
  std::vector<Row> Rows;
  /// Outermost first. There is at least one.
  std::vector<Range> Ranges;

  /// Values that are all nonnegative if \p Made is inside the block.
  std::vector<Polynomial> margins(const Access &Made) const;
  /// The instances in which \p Made is outside the block, if that is affine.
  std::optional<isl::set> outside(const Access &Made,
                                  SymbolTable &Symbols) const;
};

/// What one clause says about a base, or about one member of it.
struct Annotation {
  std::optional<Member> Within;
  std::optional<Extent> Section;
  std::optional<MapKind> Mapped;
  std::optional<Memory> Requested;
  bool IsReduced = false;
  clang::SourceLocation At;
};

/// An object in memory: a variable, or whatever a pointer from outside the
/// region points at. A helper's variable is a new base each time that the
/// helper is inlined.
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
  /// If Spelling names a container, what a clause must append to name its
  /// elements: `.data()` in `v.data()[0:n]`.
  std::string Accessor;
  /// The variable's type, or the pointee's. A reference that is declared in the
  /// region counts as a pointer.
  clang::QualType Type;
  /// Whether its address may be null or invalid.
  bool IsPointee = false;
  bool IsReference = false;
  /// Whether it is a temporary copy of one of two objects, made for a reference
  /// such as the result of `std::min`.
  bool IsSnapshot = false;
  const clang::VarDecl *Declaration = nullptr;
  /// An lvalue for it: in the enclosing function for a host variable, and in
  /// statement functions for an inner variable or a table.
  clang::Expr *Name = nullptr;
  /// A copy that the region uses instead of a small variable that no pointer
  /// can reach, so that the variable's own address is not taken.
  clang::VarDecl *Copy = nullptr;
  std::optional<Symbol> Address;
  unsigned FreshDepth = 0;

  /// Whether its value is followed symbolically. That needs an integer or a
  /// pointer that is only changed by name. A tracked pointer's storage holds an
  /// offset in bytes.
  bool IsTracked = false;
  /// Set while it is an induction variable of an affine loop: its value after
  /// this iteration's step. Its storage is stale meanwhile.
  std::optional<Polynomial> Stepped;
  /// Whether a pointer from outside the region could reach it.
  bool Escapes = false;
  bool LiveOut = false;
  /// Whether a `private` clause has replaced it with a local.
  bool IsPrivatized = false;

  std::optional<Extent> Declared;
  /// An extent that is only a guess, which kernels test: that of a parameter
  /// declared as an array, which C does not enforce, or of a weak variable,
  /// which may not exist.
  std::optional<Extent> Promised;
  /// The sections of a `private` clause that accesses must stay within. Empty
  /// if the whole base is private.
  std::vector<Block> Confined;
  std::vector<Annotation> Annotations;

  bool holdsOffset() const { return IsTracked && !isInteger(Type); }
};

/// The symbolic value of an integer or an address.
struct Value {
  /// For an address, the offset in bytes from `Object`. Each term has at most
  /// one symbol that varies.
  Polynomial Poly;
  /// Whether the value only equals `Poly` modulo the size of its type.
  bool Wraps = false;
  NoWrapConditions Pending;

  /// Null for an integer, and for a pointer that may point into several bases.
  Base *Object = nullptr;
  std::optional<Member> Within;
  /// The parts of `Poly` that are subscripts of array types, outermost first.
  std::vector<Row> Rows;
  /// The bounds that those array types put on subscripts that are data.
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

/// The variables that make an update atomic. If `Flag` is set, the update is
/// applied to `Partial`, which is then combined atomically into `*Target`.
struct Redirection {
  clang::VarDecl *Flag = nullptr;
  clang::VarDecl *Partial = nullptr;
  clang::VarDecl *Target = nullptr;
};

struct Access {
  Value Address;
  clang::QualType Type;
  int64_t Bytes = 0;
  /// The path condition: the instances and data values for which it happens.
  isl::set Where;
  bool Reads = false;
  bool Writes = false;
  /// The value that it writes to a tracked variable, if that is known
  /// symbolically.
  std::optional<Polynomial> Stored;
  /// The `char *` variable through which the statement makes it. That holds the
  /// address itself or, if ComputesOffset, the base's.
  clang::VarDecl *Pointer = nullptr;
  bool ComputesOffset = false;
  /// If ComputesOffset, the expression `Pointer + offset`.
  clang::BinaryOperator *Sum = nullptr;
  std::optional<Update> Reduction;
  /// For an argmin or argmax, the `Pointer` of the access that records the
  /// position.
  clang::VarDecl *Position = nullptr;
  clang::VarDecl *AtomicFlag = nullptr;
  /// The innermost of its statement's own loops that it is in, as an index into
  /// Code::Loops.
  std::optional<unsigned> Loop;
  const clang::Expr *Source = nullptr;
  clang::SourceLocation At;

  Base &object() const { return *Address.Object; }
};

/// A loop that is not affine, and so is inside one statement.
struct CopiedLoop {
  /// The loop around it, as an index into Code::Loops.
  std::optional<unsigned> Parent;
  /// Data symbols from this one on may change while it runs.
  Symbol FirstVarying = 0;
  /// Whether the user says that it writes no element in two iterations.
  bool Independent = false;

  /// The rest is set only for `for (...; i < e; i++)`, or the same with `<=`,
  /// which ends in no other way, and changes none of the statement's variables
  /// that outlive an iteration but its counter.
  clang::ForStmt *Copy = nullptr;
  Base *Counter = nullptr;
  /// The number of the iteration, if the counter's value is given by it.
  std::optional<Symbol> Iteration;
};

/// The variables with which a statement runs a share of its loops.
struct Sharing {
  /// Set in the version of the statement that does so.
  clang::VarDecl *Flag = nullptr;
  /// As for Statement::SharedFunction.
  std::vector<clang::VarDecl *> Operands;
};

/// A statement's code, before its references are known.
struct Code {
  clang::Stmt *Body = nullptr;
  std::vector<Access> Accesses;
  /// The `int64_t` variables that pass it the values of symbols.
  std::map<Symbol, clang::VarDecl *> Operands;
  /// Its other variables, which are all declared at its start.
  std::vector<clang::VarDecl *> Variables;
  int64_t Cost = 0;
  std::vector<CopiedLoop> Loops;
  Sharing Shares;
  /// If it is `Sum += Left * Right`, those three lvalues.
  std::optional<std::array<const clang::Expr *, 3>> Factors;
};

struct ModelLoop {
  Loop Described;
  Symbol Dimension = 0;
  /// Loops and statements are numbered together, in source order.
  unsigned Order = 0;
  /// The trip count, if it is invariant and the dimension starts at 0.
  std::optional<Polynomial> TripCount;
};

struct ModelStatement {
  Code Contents;
  isl::set Domain;
  std::vector<unsigned> Loops;
  unsigned Order = 0;
  clang::SourceLocation At;
};

/// A load that was hoisted out of the region, and became a parameter.
struct Hoist {
  const clang::Expr *Load = nullptr;
  Base *Object = nullptr;
  Polynomial Offset;
  int64_t Bytes = 0;
};

/// Loads that must not be hoisted, because the region writes their memory, each
/// with its base's spelling. A walk discovers them only at its end, and is then
/// repeated with them.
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
  /// Why the first loop that could not be modelled was not affine.
  std::optional<Refusal> FirstOpaqueLoop;
  std::vector<Refusal> Warnings;
  /// The parameter that holds the `if` clause.
  std::optional<Symbol> IfClause;
};

} // namespace accel::extract

#endif
