// Chooses a kernel's arguments: the free variables and buffers of its body.
//
// A buffer is passed by pointer, unless it is a scalar that the region only
// reads. The pointer is const unless some node of the body may store through
// it, which lets a GPU use its read-only path.

#include "host/Kernels.h"

#include <algorithm>

namespace accel {

using namespace plan;

/// Whether \p Any may store to the \p Index-th of addressesOf(Any).
static bool storesTo(const Region &Model, const Node &Any, size_t Index) {
  if (const auto *Instance = std::get_if<Call>(&Any)) {
    const Statement &Called = statementNamed(Model, Instance->Statement);
    // The address after the statement's own is that of the AbandonFlag.
    return Index == Called.References.size() || Called.References[Index].Writes;
  }
  if (const auto *Merge = std::get_if<Combine>(&Any))
    return Index == 0 || (Index == 1 && Merge->To.Position);
  if (std::holds_alternative<Prefetch>(Any))
    return false;
  return Index == 0 || std::holds_alternative<Reset>(Any) ||
         std::holds_alternative<WarpReduce>(Any);
}

namespace {
/// Collects the names that code uses and does not define.
struct FreeNames {
  const Region &Model;
  /// The variables and buffers in scope.
  std::vector<std::string> Defined;
  NameSet Variables;
  /// Whether each is written.
  std::map<std::string, bool> Buffers;

  bool isFree(const std::string &Name) const {
    return std::ranges::find(Defined, Name) == Defined.end();
  }

  void visit(const Expr &Value) {
    if (Value.kind() == Expr::Kind::Variable && isFree(Value.name()))
      Variables.insert(Value.name());
    for (const Expr &Operand : Value.operands())
      visit(Operand);
  }

  void visit(const Node &Any) {
    for (const Expr *Value : expressionsOf(Any))
      visit(*Value);
    const std::vector<const Address *> Places = addressesOf(Any);
    for (size_t P = 0; P < Places.size(); ++P)
      if (isFree(Places[P]->Buffer))
        Buffers[Places[P]->Buffer] |= storesTo(Model, Any, P);

    const auto *Loop = std::get_if<For>(&Any);
    const auto *Simd = std::get_if<Lanes>(&Any);
    for (const Block *Inner : blocksOf(Any))
      visit(*Inner, Loop ? Loop->Variable : Simd ? Simd->Variable : "");
    if (const auto *Definition = std::get_if<Let>(&Any))
      Defined.push_back(Definition->Variable);
    if (const auto *Allocation = std::get_if<Allocate>(&Any))
      Defined.push_back(Allocation->Storage.Name);
  }

  void visit(const Block &Body, const std::string &Counter) {
    const size_t Outer = Defined.size();
    Defined.push_back(Counter);
    for (const Node &Next : Body)
      visit(Next);
    Defined.resize(Outer);
  }
};
} // namespace

std::vector<Argument> chooseArguments(const Region &Model, const Kernel &Built,
                                      const std::vector<Buffer> &Constants) {
  FreeNames Found{Model, {Bypasses}};
  for (const auto &Builtins : {BlockIndex, GridSize, ThreadIndex})
    Found.Defined.insert(Found.Defined.end(), Builtins.begin(), Builtins.end());
  for (const Buffer &Table : Constants)
    Found.Defined.push_back(Table.Name);
  for (const Buffer &Tile : Built.Shared) {
    Found.visit(Tile.Bytes);
    Found.Defined.push_back(Tile.Name);
  }
  Found.visit(Built.Body, "");

  std::vector<Argument> Result;
  for (const auto &[Name, Written] : Found.Buffers) {
    auto Source = std::ranges::find(Model.Arrays, Name, &Array::Name);
    if (Source != Model.Arrays.end() &&
        isPassedByValue(Model, Source - Model.Arrays.begin()))
      Result.push_back({Name, Argument::Kind::Value, false,
                        Source->ElementBytes, Source->Alignment});
    else
      Result.push_back({Name, Argument::Kind::Pointer, Written});
  }
  for (const std::string &Name : Found.Variables)
    if (!Found.Buffers.contains(Name))
      Result.push_back({Name, Argument::Kind::Integer});
  return Result;
}

} // namespace accel
