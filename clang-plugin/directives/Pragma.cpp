// The pragma handlers, which turn directives into markers.

#include "directives/Pragma.h"

#include "RoutineMarker.h"
#include "directives/Diagnose.h"
#include "directives/Grammar.h"

#include "clang/Basic/SourceManager.h"
#include "clang/Lex/MacroInfo.h"
#include "clang/Lex/Pragma.h"
#include "clang/Lex/Preprocessor.h"
#include "llvm/ADT/StringExtras.h"

#include <array>
#include <memory>
#include <string>
#include <vector>

using namespace clang;
using namespace std::string_literals;

namespace accel {
namespace {

/// What the tokens that the parser has been given say about the next place.
class Surroundings {
public:
  /// Stands for a place where any directive may be.
  static Surroundings anywhere() {
    Surroundings AfterLabel;
    AfterLabel.Braces = {true};
    AfterLabel.Recent = {tok::colon};
    return AfterLabel;
  }

  void see(const Token &Next) {
    if (Next.is(tok::l_brace))
      Braces.push_back(mayOpenBlock());
    else if (Next.is(tok::r_brace) && !Braces.empty())
      Braces.pop_back();
    Recent = {Next.getKind(), Recent[0], Recent[1]};
  }

  bool mayBeInFunction() const { return !Braces.empty() && Braces.back(); }
  bool inStatementList() const {
    return llvm::is_contained({tok::semi, tok::l_brace, tok::r_brace},
                              Recent[0]);
  }
  bool atBodyOfStatement() const {
    return llvm::is_contained({tok::r_paren, tok::kw_else, tok::kw_do},
                              Recent[0]);
  }
  /// After a label, an attribute or another pragma too.
  bool mayStartStatement() const {
    return inStatementList() || atBodyOfStatement() ||
           Recent[0] == tok::colon || Recent[0] == tok::r_square ||
           tok::isAnnotation(Recent[0]);
  }

private:
  /// False only if a `{` here certainly holds no statements. Where this errs,
  /// Clang rejects the marker itself.
  bool mayOpenBlock() const {
    size_t Head = Recent[0] == tok::identifier ? 1 : 0;
    bool Declares =
        llvm::is_contained({tok::kw_struct, tok::kw_union, tok::kw_enum,
                            tok::kw_class, tok::kw_namespace},
                           Recent[Head]) &&
        Recent[Head + 1] != tok::arrow;
    return !Declares && Recent[0] != tok::equal &&
           Recent[0] != tok::string_literal;
  }

  std::vector<bool> Braces;
  /// The latest first.
  std::array<tok::TokenKind, 3> Recent = {};
};

/// Makes the Surroundings last as long as the preprocessor.
struct SurroundingsOwner : PPCallbacks {
  std::shared_ptr<Surroundings> Around = std::make_shared<Surroundings>();
};

/// Tokens that take a directive's place.
class Replacement {
public:
  Replacement(Preprocessor &Source, SourceLocation Where)
      : Source(Source), Where(Where) {}

  void moveTo(SourceLocation Next) { Where = Next; }
  void add(ArrayRef<Token> Given) { llvm::append_range(Tokens, Given); }
  void add(std::initializer_list<tok::TokenKind> Punctuators) {
    for (tok::TokenKind Kind : Punctuators)
      start(Kind);
  }
  void addName(StringRef Name) {
    IdentifierInfo *Info = Source.getIdentifierInfo(Name);
    start(Info->getTokenID()).setIdentifierInfo(Info);
  }
  Token &addSpelled(tok::TokenKind Kind, StringRef Spelling) {
    Token &Added = start(Kind);
    Source.CreateString(Spelling, Added, Where, Where);
    return Added;
  }
  void addNumber(int Value) {
    addSpelled(tok::numeric_constant, std::to_string(Value));
  }
  void addCastToVoid() {
    add({tok::l_paren});
    addName("void");
    add({tok::r_paren});
  }

  void enter(bool ExpandMacros = false) {
    auto Copy = std::make_unique<Token[]>(Tokens.size());
    llvm::copy(Tokens, Copy.get());
    Source.EnterTokenStream(std::move(Copy), Tokens.size(), !ExpandMacros,
                            /*IsReinject=*/false);
  }

private:
  Token &start(tok::TokenKind Kind) {
    Token &Added = Tokens.emplace_back();
    Added.startToken();
    Added.setKind(Kind);
    Added.setLocation(Where);
    return Added;
  }

  Preprocessor &Source;
  SourceLocation Where;
  std::vector<Token> Tokens;
};

/// A directive's tokens and their spellings. The last token ends the line and
/// has no spelling.
struct Line {
  SourceLocation Where;
  std::vector<Token> Tokens;
  std::vector<std::string> Spellings;
};

class DirectiveHandler : public PragmaHandler {
public:
  using PragmaHandler::PragmaHandler;
  void HandlePragma(Preprocessor &Source, PragmaIntroducer Introducer,
                    Token &First) override;
};

struct AccelHandler : DirectiveHandler {
  AccelHandler() : DirectiveHandler("accel") {}
};
struct ScopHandler : DirectiveHandler {
  ScopHandler() : DirectiveHandler("scop") {}
};
struct EndScopHandler : DirectiveHandler {
  EndScopHandler() : DirectiveHandler("endscop") {}
};

} // namespace

/// Defined by the first marker. Unlike a flag, a macro is saved in a
/// precompiled header.
static constexpr llvm::StringLiteral SeenMacro = "__accel_has_markers";

/// Clang makes the handlers, and offers no way to give them anything.
static thread_local std::weak_ptr<Surroundings> Watched;

/// Reads the next token with macros expanded, except that outside parentheses
/// the grammar's own words are never taken for macros.
static Token readToken(Preprocessor &Source, bool InParentheses) {
  Token Next;
  if (!InParentheses) {
    Source.LexUnexpandedToken(Next);
    const IdentifierInfo *Name = Next.getIdentifierInfo();
    if (!Name || syntax::isKeyword(Name->getName()))
      return Next;
    Replacement Again(Source, Next.getLocation());
    Again.add(Next);
    Again.enter(/*ExpandMacros=*/true);
  }
  Source.Lex(Next);
  return Next;
}

static Line readLine(Preprocessor &Source, SourceLocation Where, Token Next) {
  Line Read = {Where};
  for (int Depth = 0; !Next.isOneOf(tok::eod, tok::eof);
       Next = readToken(Source, Depth > 0)) {
    Depth += Next.is(tok::l_paren) - Next.is(tok::r_paren);
    const char *Punctuator = tok::getPunctuatorSpelling(Next.getKind());
    Read.Tokens.push_back(Next);
    Read.Spellings.push_back(Punctuator ? Punctuator
                                        : Source.getSpelling(Next));
  }
  Read.Tokens.push_back(Next);
  return Read;
}

static void passThrough(Preprocessor &Source, const Line &Read) {
  std::string Text;
  for (auto [One, Spelling] : llvm::zip(Read.Tokens, Read.Spellings)) {
    bool Apart = !Text.empty() &&
                 (One.hasLeadingSpace() || One.getLocation().isMacroID() ||
                  (&One - 1)->getLocation().isMacroID());
    Text += (Apart ? " " : "") + Spelling;
  }
  Replacement Same(Source, Read.Where);
  // After each line break, Clang's printer marks the way back to this line.
  for (const std::string &Part : {"\n"s, "#pragma " + Text + "\n", " "s})
    Same.addSpelled(tok::unknown, Part).setFlag(Token::StartOfLine);
  Same.enter();
}

/// Says why the directive cannot stand here, or returns nothing.
static StringRef checkPlace(const Surroundings &Around,
                            syntax::DirectiveKind Kind) {
  if (!Around.mayBeInFunction())
    return " must be inside a function";
  if (!Around.mayStartStatement())
    return " cannot be in the middle of a statement or a declaration";
  if (!syntax::takesStatement(Kind) && Around.atBodyOfStatement())
    return " cannot be the body of a statement; add braces";
  return {};
}

/// A location at which Clang gives no warning, for tokens that the user did not
/// write: one in a macro in a system header.
static SourceLocation quietLocation(SourceManager &Files, SourceLocation Near) {
  SourceLocation Start = Files.getLocForStartOfFile(
      Files.createFileID(llvm::MemoryBufferRef("else", "<accel>"),
                         SrcMgr::C_System, 0, 0, Files.getExpansionLoc(Near)));
  return Files.createExpansionLoc(Start, Start, Start, 4);
}

/// `(void)(e)`, `(void)+(e)` or `(void)((e) ? 1 : 0)`, by the operand's role.
static void addOperand(Replacement &Marker, const Line &Read,
                       const syntax::Operand &Given) {
  auto [Begin, End] = Given.Words;
  Marker.moveTo(Read.Tokens[Begin].getLocation());
  Marker.addCastToVoid();
  if (Given.Is == syntax::Operand::Integer)
    Marker.add({tok::plus});
  else if (Given.Is == syntax::Operand::Condition)
    Marker.add({tok::l_paren});
  Marker.add({tok::l_paren});
  if (Given.Words.empty())
    Marker.addNumber(Given.Default);
  Marker.add(ArrayRef(Read.Tokens).slice(Begin, End - Begin));
  Marker.moveTo(Read.Tokens[End].getLocation());
  Marker.add({tok::r_paren});
  if (Given.Is == syntax::Operand::Condition) {
    Marker.add({tok::question});
    Marker.addNumber(1);
    Marker.add({tok::colon});
    Marker.addNumber(0);
    Marker.add({tok::r_paren});
  }
}

static void enterMarker(Preprocessor &Source, const Line &Read,
                        const syntax::Directive &Parsed, bool TakesNext) {
  std::string Text = MarkerPrefix.str(), Literal;
  for (const std::string &Spelling : Read.Spellings)
    Text += WordSeparator + Spelling;
  llvm::raw_string_ostream(Literal).write_escaped(Text);

  Replacement Marker(Source, Read.Where);
  if (TakesNext)
    Marker.addName("if");
  else
    Marker.addCastToVoid();
  Marker.add({tok::l_paren, tok::l_paren});
  Marker.addNumber(0);
  Marker.add({tok::r_paren, tok::ampamp});
  Marker.addName("__builtin_annotation");
  Marker.add({tok::l_paren, tok::l_paren});
  for (const syntax::Operand &Given : Parsed.Operands) {
    addOperand(Marker, Read, Given);
    Marker.add({tok::comma});
  }
  Marker.moveTo(Read.Where);
  Marker.addNumber(0);
  Marker.add({tok::r_paren, tok::comma});
  Marker.addSpelled(tok::string_literal, '"' + Literal + '"');
  Marker.add({tok::r_paren, tok::r_paren});
  if (TakesNext) {
    Marker.add({tok::l_brace, tok::r_brace});
    Marker.moveTo(quietLocation(Source.getSourceManager(), Read.Where));
    Marker.addName("else");
  } else {
    Marker.add({tok::semi});
  }
  Marker.enter();

  if (!hasMarkers(Source))
    Source.appendDefMacroDirective(Source.getIdentifierInfo(SeenMacro),
                                   Source.AllocateMacroInfo(Read.Where));
}

/// Leaves the rest to the attribute in Routine.cpp. Only its GNU spelling may
/// precede `extern "C"`, and only its standard one another standard attribute.
static void enterRoutineAttribute(Preprocessor &Source, const Line &Read) {
  std::optional<Token> Next =
      Lexer::findNextToken(Read.Tokens[1].getLocation(),
                           Source.getSourceManager(), Source.getLangOpts());
  Replacement Attribute(Source, Read.Where);
  if (Next && Next->is(tok::l_square)) {
    Attribute.add({tok::l_square, tok::l_square});
    Attribute.addName(marker::Routine);
    Attribute.add({tok::r_square, tok::r_square});
  } else {
    Attribute.addName("__attribute__");
    Attribute.add({tok::l_paren, tok::l_paren});
    Attribute.addName(marker::Routine);
    Attribute.add({tok::r_paren, tok::r_paren});
  }
  Attribute.enter();
}

void DirectiveHandler::HandlePragma(Preprocessor &Source,
                                    PragmaIntroducer Introducer, Token &First) {
  Line Read = readLine(Source, Introducer.Loc, First);
  std::shared_ptr<Surroundings> Around = Watched.lock();
  if (!Around)
    return passThrough(Source, Read);

  SmallVector<StringRef> Words(Read.Spellings.begin(), Read.Spellings.end());
  auto Result = syntax::parse(Words);
  if (auto *Wrong = std::get_if<syntax::Mistake>(&Result))
    return reportError(Source.getDiagnostics(),
                       Read.Tokens[Wrong->Word].getLocation(), Wrong->Message);
  const auto &Parsed = std::get<syntax::Directive>(Result);
  if (Parsed.Kind == syntax::DirectiveKind::Routine)
    return enterRoutineAttribute(Source, Read);
  if (StringRef Why = checkPlace(*Around, Parsed.Kind); !Why.empty())
    return reportError(Source.getDiagnostics(), Read.Where,
                       syntax::quotedName(Parsed.Kind) + Why);
  enterMarker(Source, Read, Parsed,
              syntax::takesStatement(Parsed.Kind) &&
                  !Around->inStatementList());
}

void enableMarkers(Preprocessor &Source, bool MayWatchTokens) {
  auto Owner = std::make_unique<SurroundingsOwner>();
  Surroundings &Around = *Owner->Around;
  Watched = Owner->Around;
  Source.addPPCallbacks(std::move(Owner));
  if (MayWatchTokens)
    Source.setTokenWatcher([&Around](const Token &Next) { Around.see(Next); });
  else
    Around = Surroundings::anywhere();
}

bool hasMarkers(Preprocessor &Source) {
  return Source.isMacroDefined(SeenMacro);
}

static const PragmaHandlerRegistry::Add<AccelHandler> Accel("accel", "");
static const PragmaHandlerRegistry::Add<ScopHandler> Scop("scop", "");
static const PragmaHandlerRegistry::Add<EndScopHandler> EndScop("endscop", "");

} // namespace accel
