// Questions about a schedule tree.

#include "ir/Nest.h"

#include "support/Isl.h"

#include <algorithm>
#include <numeric>
#include <sstream>

namespace accel {

std::vector<unsigned> allStatements(const Region &Model) {
  std::vector<unsigned> Result(Model.Statements.size());
  std::iota(Result.begin(), Result.end(), 0);
  return Result;
}

const Statement &statementNamed(const Region &Model, const std::string &Name) {
  return *std::ranges::find(Model.Statements, Name, &Statement::Name);
}

void rename(Statement &Stmt, std::string Name) {
  Stmt.Domain = withDomainName(Stmt.Domain.identity(), Name).domain();
  for (Reference &Ref : Stmt.References)
    Ref.Access = withDomainName(Ref.Access, Name);
  for (isl::pw_aff &Operand : Stmt.Operands)
    Operand = isl::manage(
        isl_pw_aff_set_tuple_id(Operand.release(), isl_dim_in,
                                isl::id(Stmt.Domain.ctx(), Name).release()));
  Stmt.Name = std::move(Name);
}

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

bool hasParallelism(const Nest &Tree) { return anyNode(Tree, canUseThreads); }

bool hasReduction(const Nest &Tree) {
  return anyNode(Tree, [](const Nest &Node) {
    return Node.Type == Nest::Kind::Reduction;
  });
}

unsigned heaviestStatement(const Region &Model, const Nest &Tree) {
  return std::ranges::max(Tree.Statements, {}, [&](unsigned S) {
    const Statement &Stmt = Model.Statements[S];
    return std::pair(Stmt.Loops.size() + Stmt.HasLoop, Stmt.Cost);
  });
}

Dimensions bandOf(const Nest &Tree) {
  Dimensions Result;
  for (const Dimension &Dim : Tree.Band)
    Result.push_back(&Dim);
  return Result;
}

Dimensions dimensionsOf(const Nest &Tree, unsigned Statement) {
  Dimensions Result;
  for (const Nest *Node = &Tree; Node->Type != Nest::Kind::Leaf;) {
    if (Node->Type != Nest::Kind::Tiled)
      for (const Dimension &Dim : Node->Band)
        Result.push_back(&Dim);
    Node = &*find_if(Node->Children, [&](const Nest &Child) {
      return has(Child.Statements, Statement);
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

bool isUnordered(const Nest &Tree) {
  return Tree.Type == Nest::Kind::Parallel ||
         Tree.Type == Nest::Kind::Reduction;
}

bool anyNode(const Nest &Tree, const NodeTest &Test) {
  return Test(Tree) || any_of(Tree.Children, [&](const Nest &Child) {
           return anyNode(Child, Test);
         });
}

const Nest *findAround(const Nest &Tree, unsigned Statement,
                       const NodeTest &Test) {
  if (!has(Tree.Statements, Statement))
    return nullptr;
  if (Test(Tree))
    return &Tree;
  for (const Nest &Child : Tree.Children)
    if (const Nest *Found = findAround(Child, Statement, Test))
      return Found;
  return nullptr;
}

Nest sequenceOf(std::vector<Nest> Children) {
  Nest Result{.Type = Nest::Kind::Sequence, .Children = std::move(Children)};
  for (const Nest &Child : Result.Children)
    append(Result.Statements, Child.Statements);
  return Result;
}

Nest restricted(Nest Tree, const std::vector<unsigned> &Statements) {
  auto IsDropped = [&](unsigned S) { return !has(Statements, S); };
  std::erase_if(Tree.Statements, IsDropped);
  std::erase_if(Tree.Children, [&](const Nest &Child) {
    return all_of(Child.Statements, IsDropped);
  });
  for (Nest &Child : Tree.Children)
    Child = restricted(std::move(Child), Statements);
  return Tree;
}

Nest asSingleLoops(const Nest &Tree) {
  if (Tree.Type == Nest::Kind::Tiled)
    return asSingleLoops(Tree.child());
  Nest Result{Tree.Type, Tree.Statements, {}, {}, Tree.Reduced};
  for (const Nest &Child : Tree.Children)
    Result.Children.push_back(asSingleLoops(Child));
  if (!Tree.Band.empty())
    Result.Band = {Tree.Band.back()};
  for (size_t D = Tree.Band.size(); D-- > 1;)
    Result = {Tree.Type, Tree.Statements, {Tree.Band[D - 1]}, {Result}};
  return Result;
}

} // namespace accel
