// A directive as the rest of the plugin sees it: checked, with its clauses.

#ifndef ACCEL_CLANG_PLUGIN_DIRECTIVES_DIRECTIVE_H
#define ACCEL_CLANG_PLUGIN_DIRECTIVES_DIRECTIVE_H

#include "accel/mapper/Region.h"

#include "clang/AST/Expr.h"
#include "clang/AST/Stmt.h"
#include "llvm/ADT/DenseMap.h"

#include <cstdint>
#include <string>
#include <vector>

namespace accel {

/// An item of a clause's list: `x`, `a->val[0:n]` or `b[0:n][0:m]`.
struct Section {
  struct Range {
    clang::Expr *Start = nullptr;
    clang::Expr *Length = nullptr;
    /// Null for 1. Only OpenMP's `update` has another.
    clang::Expr *Step = nullptr;
  };
  /// What precedes the ranges, without lvalue conversion or array decay.
  clang::Expr *Base = nullptr;
  /// Integer rvalues, outermost first. None for a whole variable.
  std::vector<Range> Ranges;
  std::string Spelling;
  clang::SourceLocation Where;
};

enum class MapKind : uint8_t { To, From, ToFrom, Alloc, Release };

struct Clauses {
  struct Reduction {
    Operator Op;
    Section Item;
  };
  struct Map {
    MapKind Kind;
    Section Item;
  };
  struct Place {
    Memory Space;
    Section Item;
  };

  /// An rvalue that is 0 or 1.
  clang::Expr *If = nullptr;
  bool Independent = false;
  std::vector<Reduction> Reductions;
  std::vector<Section> Privates;
  std::vector<Map> Maps;
  std::vector<Place> Places;
  std::vector<int64_t> TileSizes;
  std::vector<int64_t> ThreadCounts;
};

/// A `#pragma accel` or `#pragma scop` with what it applies to.
struct RegionDirective {
  clang::SourceLocation Where;
  Clauses Own;
  /// A loop or a block, with no marker left in it.
  clang::Stmt *Body = nullptr;
  /// The `loop` directives inside.
  llvm::DenseMap<const clang::Stmt *, Clauses> Loops{0};

  /// Whether its file has a directive that maps data, which may then be in
  /// force when the region runs.
  bool MayBeInData = false;
  /// Of accel_region_flags.
  int64_t Flags = 0;
  /// Null unless OpenMP's version stands behind it; see OpenMpLoops.h.
  clang::VarDecl *State = nullptr, *Declined = nullptr;
};

} // namespace accel

#endif
