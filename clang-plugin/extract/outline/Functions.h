// Outlines a region: makes a function for each statement and each parameter,
// and the code that replaces the region in its parent.
//
//   y[i] += a * x[i];   =>   void statement(char *y, char *a, char *x) {
//                              *(double *)y += *(double *)a * *(double *)x;
//                            }
//
// Clang compiles these like any other function, so conversions and rounding are
// those of the original code.

#ifndef ACCEL_CLANG_PLUGIN_EXTRACT_OUTLINE_FUNCTIONS_H
#define ACCEL_CLANG_PLUGIN_EXTRACT_OUTLINE_FUNCTIONS_H

#include "directives/Directive.h"
#include "extract/Model.h"
#include "extract/ast/AstBuilder.h"

#include "clang/AST/ASTConsumer.h"

namespace accel::extract {

/// Where an access's pointer comes from.
struct Binding {
  clang::VarDecl *Pointer = nullptr;
  /// The statement's reference, and the bytes to add to its address.
  unsigned Reference = 0;
  clang::Expr *Shift = nullptr;
};

class Functions {
public:
  Functions(const AstBuilder &Build, clang::FunctionDecl &Parent)
      : Build(Build), Parent(Parent) {}

  /// \p Atomic lists the flags of the updates that this version makes
  /// atomically. With \p IsShared, it runs one share of its loops.
  FunctionIndex addStatement(const Code &Contents,
                             llvm::ArrayRef<Binding> Bindings,
                             unsigned References,
                             llvm::ArrayRef<clang::VarDecl *> Atomic = {},
                             bool IsShared = false);
  /// Parameters must be added in order. Each has a slot in the frame, from
  /// which later ones read it.
  FunctionIndex addParameter(const std::string &Name, const HostValue &Host);
  /// If \p Variable has a Copy, fills that before the region and, if
  /// \p IsWritten, stores it back afterwards.
  void addCopy(const Base &Variable, bool IsWritten);
  void addTable(clang::VarDecl *Table) { Tables.push_back(Table); }

  void handTo(clang::ASTConsumer &Generator) const;
  /// What takes the region's place, as Marker.h describes it.
  clang::Stmt *entry(const RegionDirective &Directive,
                     llvm::StringRef RegionText, llvm::StringRef OptionsText,
                     clang::Stmt *Original) const;

private:
  clang::FunctionDecl *add(llvm::StringRef Kind, clang::QualType Result,
                           llvm::ArrayRef<clang::QualType> Parameters);

  const AstBuilder &Build;
  clang::FunctionDecl &Parent;
  std::vector<clang::FunctionDecl *> All;
  std::vector<clang::VarDecl *> Tables;
  std::vector<clang::Expr *> Frame;
  llvm::StringMap<int64_t> Slots;
  std::vector<clang::Stmt *> CopiesIn;
  std::vector<clang::Stmt *> CopiesOut;
  /// These leave the original code's results in the copies, for ACCEL_VERIFY.
  std::vector<clang::Stmt *> BeforeOriginal, AfterOriginal;
};

/// The variable that holds a run's state, and ends the run with its scope.
clang::VarDecl *declareState(const AstBuilder &Build,
                             clang::FunctionDecl &Parent);

} // namespace accel::extract

#endif
