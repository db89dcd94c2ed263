// Emits the mapper's integer expressions as IR: plainly for subscripts and loop
// bounds, and with overflow checks for entry code.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_TRANSLATE_EXPRESSIONS_H
#define ACCEL_CLANG_PLUGIN_EMIT_TRANSLATE_EXPRESSIONS_H

#include "accel/mapper/Expr.h"

#include "llvm/IR/IRBuilder.h"

#include <map>
#include <string>
#include <vector>

namespace accel {

/// Evaluates expressions that are known not to overflow, in nested scopes.
class IndexEmitter {
public:
  IndexEmitter(llvm::IRBuilderBase &Builder, unsigned Bits)
      : B(Builder), Type(Builder.getIntNTy(Bits)) {}

  /// Defines a variable whose value changes in the loop at \p Depth.
  void bind(const std::string &Name, llvm::Value *Value, unsigned Depth = 0);
  void define(const std::string &Name, const Expr &Value);
  size_t scope() const { return Variables.size(); }
  void leave(size_t Scope) { Variables.resize(Scope); }

  /// The variables in scope, outermost first.
  std::vector<std::pair<std::string, llvm::Value *>> variables() const;

  llvm::IntegerType *type() const { return Type; }
  llvm::Value *value(const Expr &E);
  llvm::Value *condition(const Expr &E);
  /// Evaluates with saturating arithmetic, for an estimate that may overflow.
  llvm::Value *saturated(const Expr &E);
  /// `Base + Offset`. Adds the outermost loops' terms first and the constant
  /// last, so that nearby accesses share one register and a loop updates only
  /// its own term.
  llvm::Value *address(llvm::Value *Base, const Expr &Offset);

private:
  struct Term {
    llvm::Value *Atom;
    uint64_t Factor;
    unsigned Depth;
  };
  /// A linear combination, modulo 2^64. The terms are in order of depth.
  struct Sum {
    llvm::SmallVector<Term, 4> Terms;
    uint64_t Constant = 0;
    void add(const Sum &Other, uint64_t Factor);
  };
  struct Variable {
    std::string Name;
    llvm::Value *Value;
    unsigned Depth;
    Sum Expanded;
  };

  const Variable &find(const std::string &Name) const;
  unsigned depth(const Expr &E) const;
  static Sum atom(llvm::Value *Value, unsigned Depth);
  Sum expand(const Expr &E);

  llvm::IRBuilderBase &B;
  llvm::IntegerType *Type;
  std::vector<Variable> Variables;
};

/// A value, which means nothing if its computation overflowed.
struct Checked {
  llvm::Value *Value;
  llvm::Value *Overflow;
};

/// Evaluates 64-bit expressions with overflow checks and no branch. Common
/// subexpressions are emitted once, so the code is short even at -O0; hence all
/// that it emits must dominate what it emits later.
class CheckedEmitter {
public:
  explicit CheckedEmitter(llvm::IRBuilderBase &Builder) : B(Builder) {}

  void bind(const std::string &Name, llvm::Value *Value) {
    Variables[Name] = Value;
  }
  Checked value(const Expr &E);
  Checked condition(const Expr &E);

private:
  /// Gives an i1 for a truth value.
  Checked evaluate(const Expr &E);
  Checked apply(Expr::Kind Operation, llvm::ArrayRef<Checked> Operands);

  llvm::IRBuilderBase &B;
  std::map<std::string, llvm::Value *> Variables;
  std::map<std::pair<Expr::Kind, std::vector<llvm::Value *>>, Checked> Known;
};

/// `A | C` and `A & C` on i1, with no instruction if either is a constant.
llvm::Value *either(llvm::IRBuilderBase &B, llvm::Value *A, llvm::Value *C);
llvm::Value *both(llvm::IRBuilderBase &B, llvm::Value *A, llvm::Value *C);

} // namespace accel

#endif
