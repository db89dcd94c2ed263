// Moves long expressions of the parameters from kernels to the host.
//
//   kernel: t[i * max(n < 3 ? m + 2 : n, ...) + j]
//     =>  host: let _invariant0 = max(n < 3 ? m + 2 : n, ...)
//         kernel: t[i * _invariant0 + j]
//
// The size of a local array whose uses have different bounds is such an
// expression, and stands in each of its addresses. LLVM's loop passes take many
// times as long to look through it as through an argument, and gain nothing.
//
// It is legal because parameters do not change, and no expression traps.

#include "host/Invariants.h"

#include "accel/mapper/PlanVisitor.h"
#include "host/Kernels.h"

namespace accel {

/// A shorter expression stays, since LLVM can use the bounds that it implies.
static constexpr size_t LeastNodes = 40;

namespace {
class Hoister {
public:
  explicit Hoister(const Region &Model) {
    for (const Parameter &Given : Model.Parameters)
      Parameters.insert(Given.Name);
  }

  /// Replaces the long invariants in \p Value. Returns whether it had any.
  bool hoist(Expr &Value);

  std::vector<plan::Let> Definitions;

private:
  std::optional<size_t> invariantNodes(const Expr &Value) const;

  std::set<std::string> Parameters;
};
} // namespace

/// The size of \p Value's tree, if its only variables are parameters.
std::optional<size_t> Hoister::invariantNodes(const Expr &Value) const {
  if (Value.kind() == Expr::Kind::Variable &&
      !Parameters.contains(Value.name()))
    return std::nullopt;
  size_t Total = 1;
  for (const Expr &Operand : Value.operands()) {
    std::optional<size_t> Nodes = invariantNodes(Operand);
    if (!Nodes)
      return std::nullopt;
    Total += *Nodes;
  }
  return Total;
}

bool Hoister::hoist(Expr &Value) {
  using enum Expr::Kind;
  // Sums and products stay, so that their constants still show the alignment.
  if (Value.kind() == Min || Value.kind() == Max || Value.kind() == Select) {
    auto Known = std::ranges::find(Definitions, Value, &plan::Let::Value);
    if (Known == Definitions.end() && invariantNodes(Value) >= LeastNodes)
      Known = Definitions.insert(
          Known, {"_invariant" + std::to_string(Definitions.size()), Value});
    if (Known != Definitions.end()) {
      Value = variable(Known->Variable);
      return true;
    }
  }
  std::vector<Expr> Operands = Value.operands();
  bool Changed = false;
  for (Expr &Operand : Operands)
    Changed |= hoist(Operand);
  if (Changed)
    Value = Expr::make(Value.kind(), std::move(Operands));
  return Changed;
}

plan::Program hoistInvariants(plan::Program Built, const Region &Model) {
  Hoister Found(Model);
  for (plan::Kernel &Kernel : Built.Kernels) {
    bool Changed = false;
    plan::walk(Kernel.Body, [&](plan::Node &Any) {
      for (Expr *Value : plan::expressionsOf(Any))
        Changed |= Found.hoist(*Value);
    });
    if (Changed)
      Kernel.Arguments = chooseArguments(Model, Kernel, Built.Constants);
  }
  Built.Host.insert(Built.Host.begin(), Found.Definitions.begin(),
                    Found.Definitions.end());
  return Built;
}

} // namespace accel
