// Tries pragmas on a file's loop nests, and reports what became of each.

#include "suggest/Suggest.h"

#include "extract/ast/AstQueries.h"
#include "suggest/Nests.h"
#include "suggest/Trial.h"

#include "clang/AST/StmtCXX.h"
#include "clang/Lex/Lexer.h"
#include "llvm/Support/Regex.h"

using namespace clang;

namespace accel {

using namespace suggest;

/// With less work than this, in the unit of Statement::Cost, the runtime would
/// always choose the original code.
static constexpr int64_t LeastWork = 3000;

namespace {
/// A nest with pragmas, and the regions that a trial has made of it.
struct Proposal {
  Stmt *Loop;
  Pragmas Added;
  std::vector<Outcome> Regions;
  /// Not empty if the file does not compile with these pragmas.
  std::string Error;
};

class SuggestingConsumer : public ASTConsumer {
public:
  SuggestingConsumer(CompilerInstance &Compiler, Options Chosen)
      : Compiler(Compiler), Chosen(std::move(Chosen)) {}

  void HandleTranslationUnit(ASTContext &Context) override;

private:
  ASTContext &context() const { return Compiler.getASTContext(); }
  Location locate(SourceLocation Where) const {
    return extract::locationOf(Where, context());
  }
  void tryOut(MutableArrayRef<Proposal> All);
  void addClause(Proposal &To, StringRef Clause, StringRef Name,
                 int Line) const;
  Proposal takeAdvice(const Proposal &Bare) const;
  FixItHint fixItFor(SourceLocation Place, StringRef Pragma) const;
  DiagnosticBuilder remark(const Stmt *Loop, const Twine &Text) const;
  void report(const Proposal &Best, bool Reorders) const;

  CompilerInstance &Compiler;
  Options Chosen;
};
} // namespace

static bool isParallel(const Outcome &Region) {
  return !Region.Refusal && !Region.IsSerial;
}

static auto parallelRegionsOf(const Proposal &Tried) {
  return llvm::count_if(Tried.Regions, isParallel);
}

/// What the compiler has said about why \p Region is not parallel.
static std::vector<Outcome::Remark> obstaclesOf(const Outcome &Region) {
  std::vector<Outcome::Remark> Said;
  for (const Outcome::Remark &Remark : Region.Remarks)
    if (StringRef(Remark.Text).contains("keeps its order"))
      Said.push_back(Remark);
  if (Region.Refusal)
    Said.insert(Said.begin(), {.Line = Region.Line, .Text = *Region.Refusal});
  return Said;
}

/// Fills in the regions of each proposal, with one compile for all. After an
/// error, as from a pragma in a constant expression, it bisects them.
void SuggestingConsumer::tryOut(MutableArrayRef<Proposal> All) {
  Pragmas Added;
  for (const Proposal &Tried : All)
    Added.insert(Tried.Added.begin(), Tried.Added.end());
  if (Added.empty())
    return;
  std::vector<Outcome> Regions;
  if (llvm::Error Failure =
          runTrial(Compiler, Chosen, Added).moveInto(Regions)) {
    std::string Text = toString(std::move(Failure));
    if (All.size() == 1) {
      All.front().Error = std::move(Text);
      return;
    }
    tryOut(All.take_front(All.size() / 2));
    tryOut(All.drop_front(All.size() / 2));
    return;
  }
  for (Proposal &Tried : All) {
    if (Tried.Added.empty())
      continue;
    const Location First = locate(Tried.Added.begin()->first);
    const Location Last = locate(Tried.Loop->getEndLoc());
    llvm::copy_if(
        Regions, std::back_inserter(Tried.Regions), [&](const Outcome &Region) {
          return Region.File == First.File && Region.Line >= int(First.Line) &&
                 Region.Line <= int(Last.Line);
        });
  }
}

/// Gives \p Clause, which is about the variable \p Name, to the nest's pragma.
/// If the nest declares that variable, the `for` at \p Line gets it instead.
void SuggestingConsumer::addClause(Proposal &To, StringRef Clause,
                                   StringRef Name, int Line) const {
  extract::holds(To.Loop, [&](Stmt *Node) {
    const bool TakesClause =
        Node == To.Loop || (isa<ForStmt, CXXForRangeStmt>(Node) &&
                            int(locate(Node->getBeginLoc()).Line) == Line);
    if (!TakesClause || !canName(Name, Node))
      return false;
    const SourceLocation Place = placeBefore(*Node, context());
    if (Place.isInvalid())
      return false;
    std::string &Pragma =
        To.Added.try_emplace(Place, "#pragma accel loop").first->second;
    if (!StringRef(Pragma).contains(Clause))
      Pragma += " " + Clause.str();
    return true;
  });
}

/// \p Bare with the reductions that its serial regions ask for, or with no
/// pragma if there are none. A section of unknown length is left to the user,
/// and so are `independent` and `private`, which are promises.
Proposal SuggestingConsumer::takeAdvice(const Proposal &Bare) const {
  const llvm::Regex Reduction(R"(reduction\([^:]+: ([A-Za-z_0-9]+))"
                              R"((\.|->|[A-Za-z_0-9])*(\[0:[0-9]+\])?\))");
  Proposal Advised = {Bare.Loop, Bare.Added};
  for (const Outcome &Region : Bare.Regions) {
    if (isParallel(Region) || Region.Rung == "host control")
      continue;
    for (const Outcome::Remark &Said : obstaclesOf(Region)) {
      SmallVector<StringRef> Parts;
      for (StringRef Rest = Said.Text; Reduction.match(Rest, &Parts);
           Rest = Rest.substr(Parts[0].end() - Rest.begin()))
        addClause(Advised, Parts[0], Parts[1], Said.Line);
    }
  }
  if (Advised.Added == Bare.Added)
    Advised.Added.clear();
  return Advised;
}

/// The pragma gets a line of its own, and the loop keeps its indentation.
FixItHint SuggestingConsumer::fixItFor(SourceLocation Place,
                                       StringRef Pragma) const {
  const SourceManager &Sources = Compiler.getSourceManager();
  const StringRef Indent = Lexer::getIndentationForLine(Place, Sources);
  const int Column = int(Sources.getSpellingColumnNumber(Place)) - 1;
  if (Column <= std::ssize(Indent))
    return FixItHint::CreateInsertion(Place.getLocWithOffset(-Column),
                                      (Pragma + "\n").str());
  return FixItHint::CreateInsertion(Place,
                                    ("\n" + Pragma + "\n" + Indent).str());
}

DiagnosticBuilder SuggestingConsumer::remark(const Stmt *Loop,
                                             const Twine &Text) const {
  DiagnosticsEngine &Engine = Compiler.getDiagnostics();
  return Engine.Report(
             Compiler.getSourceManager().getExpansionLoc(Loop->getBeginLoc()),
             Engine.getCustomDiagID(DiagnosticsEngine::Remark, "%0"))
         << Text.str();
}

/// Why \p Tried is not worth its pragma, or empty.
static std::string obstacleOf(const Proposal &Tried) {
  if (!Tried.Error.empty())
    return "with one, the file has the error: " + Tried.Error;
  if (Tried.Regions.empty())
    return "it is in code that this file never uses";
  if (!parallelRegionsOf(Tried)) {
    const std::vector<Outcome::Remark> Said = obstaclesOf(Tried.Regions.back());
    return Said.empty() ? "none of its loops is parallel" : Said.front().Text;
  }
  if (llvm::all_of(Tried.Regions, [](const Outcome &Region) {
        return !isParallel(Region) ||
               Region.Work.value_or(LeastWork) < LeastWork;
      }))
    return "it does too little work";
  return "";
}

void SuggestingConsumer::report(const Proposal &Best, bool Reorders) const {
  if (const std::string Obstacle = obstacleOf(Best); !Obstacle.empty()) {
    remark(Best.Loop, "no pragma for this nest: " + Obstacle);
    return;
  }
  const Outcome &Whole = Best.Regions.back();
  const DiagnosticBuilder Message = remark(
      Best.Loop,
      "'" + Best.Added.begin()->second + "' would " +
          (Whole.Rung == "affine"      ? "map this nest"
           : Whole.Rung == "inspected" ? "map this nest, with a test on entry"
                                       : "map loops inside this nest") +
          (Reorders ? "; a reduction may change the last bits of its result"
                    : ""));
  for (const auto &[Place, Pragma] : Best.Added)
    Message << fixItFor(Place, Pragma);
}

void SuggestingConsumer::HandleTranslationUnit(ASTContext &Context) {
  if (Context.getDiagnostics().hasErrorOccurred())
    return;
  const std::vector<Nest> Nests = findNests(Context, Chosen);
  std::vector<Proposal> Bare, Advised;
  for (const auto &[Loop, Obstacle] : Nests) {
    Bare.push_back({Loop});
    if (Obstacle.empty())
      Bare.back().Added[placeBefore(*Loop, Context)] = "#pragma accel";
  }
  tryOut(Bare);
  for (const Proposal &Tried : Bare)
    Advised.push_back(takeAdvice(Tried));
  tryOut(Advised);

  for (auto [Found, Without, With] : llvm::zip(Nests, Bare, Advised)) {
    const bool Helps = parallelRegionsOf(With) > parallelRegionsOf(Without);
    if (Found.Obstacle.empty())
      report(Helps ? With : Without, Helps);
    else
      remark(Found.Loop, "no pragma for this nest: " + Found.Obstacle);
  }
}

std::unique_ptr<ASTConsumer> makeSuggestingConsumer(CompilerInstance &Compiler,
                                                    Options Chosen) {
  return std::make_unique<SuggestingConsumer>(Compiler, std::move(Chosen));
}

} // namespace accel
