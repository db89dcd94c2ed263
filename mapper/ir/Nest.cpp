// Questions about a schedule tree.

#include "ir/Nest.h"

#include <algorithm>
#include <sstream>

namespace accel {

std::vector<ReferenceId> referencesOf(const Region &Model,
                                      const std::vector<unsigned> &Statements,
                                      std::optional<unsigned> Array) {
  std::vector<ReferenceId> Result;
  for (unsigned S : Statements)
    for (unsigned R = 0; R < Model.Statements[S].References.size(); ++R)
      if (!Array || lookUp(Model, {S, R}).Array == *Array)
        Result.push_back({S, R});
  return Result;
}

bool hasParallelism(const Nest &Tree) {
  return Tree.Type >= Nest::Kind::Reduction ||
         std::ranges::any_of(Tree.Children, hasParallelism);
}

unsigned heaviestStatement(const Region &Model, const Nest &Tree) {
  return std::ranges::max(Tree.Statements, {}, [&](unsigned S) {
    const Statement &Each = Model.Statements[S];
    return std::pair(Each.Loops.size() + Each.HasLoop, Each.Cost);
  });
}

std::vector<const Dimension *> dimensionsOf(const Nest &Tree,
                                            unsigned Statement) {
  std::vector<const Dimension *> Result;
  for (const Nest *Node = &Tree; Node->Type != Nest::Kind::Leaf;) {
    if (Node->Type != Nest::Kind::Tiled)
      for (const Dimension &Dim : Node->Band)
        Result.push_back(&Dim);
    Node = &*std::ranges::find_if(Node->Children, [&](const Nest &Child) {
      return std::ranges::count(Child.Statements, Statement) != 0;
    });
  }
  return Result;
}

static void print(std::ostream &Out, const Region &Model, const Nest &Tree,
                  size_t Indent) {
  static constexpr const char *Names[] = {"run",       "",         "sequential",
                                          "reduction", "parallel", "tiled"};
  if (Tree.Type != Nest::Kind::Sequence) {
    Out << std::string(Indent, ' ') << Names[static_cast<int>(Tree.Type)];
    for (const Dimension &Dim : Tree.Band)
      Out << (&Dim == &Tree.Band.front() ? " " : ", ") << Dim.Spelling;
    if (Tree.Type == Nest::Kind::Leaf)
      for (unsigned S : Tree.Statements)
        Out << ' ' << Model.Statements[S].Name;
    Out << '\n';
    Indent += 2;
  }
  for (const Nest &Child : Tree.Children)
    print(Out, Model, Child, Indent);
}

std::string printNest(const Region &Model, const Nest &Tree) {
  std::ostringstream Out;
  print(Out, Model, Tree, 0);
  return Out.str();
}

} // namespace accel
