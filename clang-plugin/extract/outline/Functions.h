// The functions that Clang compiles for a region, and the code that enters it.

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

  /// \p Atomic lists the flags of the updates that it makes atomically.
  FunctionIndex addStatement(const Code &Contents,
                             llvm::ArrayRef<Binding> Bindings,
                             unsigned References,
                             llvm::ArrayRef<clang::VarDecl *> Atomic);
  /// Parameters are added in order. Each has a word of the frame, in which
  /// later ones find it.
  FunctionIndex addParameter(const std::string &Name, const HostValue &Host);
  /// Has the frame hold the copy of a scalar, if it has one, and the scalar get
  /// its value back if \p IsWritten.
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
