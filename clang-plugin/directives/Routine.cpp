// The attribute that stands for `#pragma accel routine`. Clang finds the
// declaration that it belongs to, and passes it on to the later ones.

#include "RoutineMarker.h"
#include "directives/Diagnose.h"

#include "clang/AST/Attr.h"
#include "clang/Sema/ParsedAttr.h"
#include "clang/Sema/Sema.h"

using namespace clang;

namespace accel {

static bool reject(Sema &Checker, const ParsedAttr &Given, StringRef Why) {
  reportError(Checker.getDiagnostics(), Given.getLoc(),
              "'#pragma accel routine' " + Why);
  return false;
}

namespace {
struct RoutineAttribute : ParsedAttrInfo {
  RoutineAttribute() {
    static constexpr Spelling All[] = {{ParsedAttr::AS_GNU, marker::Routine},
                                       {ParsedAttr::AS_CXX11, marker::Routine},
                                       {ParsedAttr::AS_C23, marker::Routine}};
    Spellings = All;
  }

  bool diagAppertainsToDecl(Sema &Checker, const ParsedAttr &Given,
                            const Decl *Declared) const override {
    const auto *Function = dyn_cast_if_present<FunctionDecl>(Declared);
    if (!Function)
      return reject(Checker, Given, "must be followed by a function");
    return !Function->isVariadic() ||
           reject(Checker, Given, "cannot apply to a variadic function");
  }

  bool diagAppertainsToStmt(Sema &Checker, const ParsedAttr &Given,
                            const Stmt *) const override {
    return diagAppertainsToDecl(Checker, Given, nullptr);
  }

  AttrHandling handleDeclAttribute(Sema &Checker, Decl *Declared,
                                   const ParsedAttr &Given) const override {
    Declared->addAttr(AnnotateAttr::CreateImplicit(
        Checker.Context, marker::Routine, nullptr, 0, Given.getRange()));
    return AttributeApplied;
  }
};
} // namespace

static const ParsedAttrInfoRegistry::Add<RoutineAttribute>
    Registered(marker::Routine, "");

} // namespace accel
