// Parses a directive's words into clauses and operands.

#include "directives/Grammar.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/Twine.h"

#include <functional>

using namespace llvm;

namespace accel::syntax {
namespace {

/// Lists in these tables are words with a space between them.
struct DirectiveRule {
  DirectiveKind Kind;
  StringLiteral Name;
  StringLiteral Clauses;
  /// The first is the default.
  StringLiteral MapTypes = "";
  bool NeedsClause = false;
};

constexpr DirectiveRule DirectiveRules[] = {
    {DirectiveKind::Loop, "accel loop", "independent reduction private"},
    {DirectiveKind::Data, "accel data", "map use_device_ptr if",
     "tofrom to from alloc", true},
    {DirectiveKind::EnterData, "accel enter data", "map if", "to alloc", true},
    {DirectiveKind::ExitData, "accel exit data", "map if", "from release",
     true},
    {DirectiveKind::Update, "accel update", "to from if", "", true},
    {DirectiveKind::Routine, "accel routine", ""},
    {DirectiveKind::Region, "accel",
     "if independent reduction private map place tile threads",
     "tofrom to from alloc"},
    {DirectiveKind::Scop, "scop", ""},
    {DirectiveKind::EndScop, "endscop", ""},
};

constexpr StringLiteral DirectiveWords =
    "region loop data enter exit update routine";

struct ClauseRule {
  ClauseKind Kind;
  StringLiteral Name;
  Operand::Role Holds = Operand::Object;
  StringLiteral Modifiers = "";
};

constexpr ClauseRule ClauseRules[] = {
    {ClauseKind::If, "if", Operand::Condition},
    {ClauseKind::Independent, "independent"},
    {ClauseKind::Reduction, "reduction", Operand::Object,
     "+ * min max & | ^ && ||"},
    {ClauseKind::Private, "private"},
    {ClauseKind::Map, "map"},
    {ClauseKind::Place, "place", Operand::Object,
     "global shared private constant"},
    {ClauseKind::Tile, "tile", Operand::Integer},
    {ClauseKind::Threads, "threads", Operand::Integer},
    {ClauseKind::To, "to"},
    {ClauseKind::From, "from"},
    {ClauseKind::UseDevicePointer, "use_device_ptr"},
};

/// Throws a Mistake at the first one.
class Parser {
public:
  explicit Parser(ArrayRef<StringRef> Words) : Words(Words) {}
  Directive parseDirective();

private:
  StringRef word(size_t At) const {
    return At < Words.size() ? Words[At] : StringRef();
  }
  void matchBrackets();
  size_t find(StringRef Wanted, Span Within) const;
  size_t parseName();
  size_t parseClause(size_t At);
  StringRef parseModifier(const ClauseRule &Rule, Span &Inside) const;
  Item parseItem(Operand::Role Holds, Span Part);
  void parseRange(Span Inside);
  void checkRepeats(const Clause &Last) const;

  ArrayRef<StringRef> Words;
  /// For an opening bracket, its closing one; for any other word, itself.
  std::vector<size_t> Closer;
  const DirectiveRule *Form = nullptr;
  Directive Result;
};

} // namespace

[[noreturn]] static void fail(size_t Word, const Twine &Message) {
  throw Mistake{Word, Message.str()};
}

static SmallVector<StringRef> listed(StringRef List) {
  SmallVector<StringRef> Parts;
  SplitString(List, Parts);
  return Parts;
}

/// As in `'a', 'b' or 'c'`.
static std::string alternatives(StringRef List) {
  SmallVector<StringRef> Parts = listed(List);
  std::string Last = "'" + Parts.pop_back_val().str() + "'";
  return Parts.empty() ? Last : "'" + join(Parts, "', '") + "' or " + Last;
}

/// The word of \p List that \p Word is a slip for, if any.
static StringRef nearest(StringRef Word, StringRef List) {
  StringRef Best;
  unsigned Limit = Word.size() / 3 + 1;
  for (StringRef Known : listed(List))
    if (unsigned Distance = Word.edit_distance_insensitive(Known);
        Distance < Limit) {
      Best = Known;
      Limit = Distance;
    }
  return Best;
}

static const ClauseRule *findClause(StringRef Name) {
  const auto *Rule = find_if(
      ClauseRules, [&](const ClauseRule &Known) { return Known.Name == Name; });
  return Rule == std::end(ClauseRules) ? nullptr : Rule;
}

void Parser::matchBrackets() {
  constexpr StringLiteral Opening = "([{", Closing = ")]}";
  auto Kind = [&](StringRef Set, size_t At) {
    return Words[At].size() == 1 ? Set.find(Words[At]) : StringRef::npos;
  };
  auto Expect = [&](size_t At, size_t Open) {
    fail(At, Twine("expected '") + Twine(Closing[Kind(Opening, Open)]) + "'");
  };
  std::vector<size_t> Open;
  for (size_t At = 0; At != Words.size(); ++At) {
    Closer.push_back(At);
    if (Words[At] == ";")
      fail(At, "unexpected ';' in a directive");
    if (Kind(Opening, At) != StringRef::npos) {
      Open.push_back(At);
    } else if (Kind(Closing, At) != StringRef::npos) {
      if (Open.empty())
        fail(At, "extraneous '" + Words[At] + "'");
      if (Kind(Closing, At) != Kind(Opening, Open.back()))
        Expect(At, Open.back());
      Closer[Open.back()] = At;
      Open.pop_back();
    }
  }
  if (!Open.empty())
    Expect(Words.size(), Open.back());
}

/// The first \p Wanted outside any brackets and any `? :`, or the end.
size_t Parser::find(StringRef Wanted, Span Within) const {
  unsigned Questions = 0;
  for (size_t At = Within.Begin; At != Within.End; At = Closer[At] + 1) {
    if (Words[At] == Wanted && Questions == 0)
      return At;
    if (Words[At] == "?")
      ++Questions;
    else if (Words[At] == ":" && Questions != 0)
      --Questions;
  }
  return Within.End;
}

/// Sets Form, and returns where the clauses begin.
size_t Parser::parseName() {
  if ((word(1) == "enter" || word(1) == "exit") && word(2) != "data")
    fail(2, "expected 'data' after '" + word(1) + "'");
  for (const DirectiveRule &Rule : DirectiveRules) {
    SmallVector<StringRef> Name = listed(Rule.Name);
    if (Words.take_front(Name.size()) != ArrayRef(Name))
      continue;
    Form = &Rule;
    bool SaysRegion = Rule.Kind == DirectiveKind::Region && word(1) == "region";
    return Name.size() + (SaysRegion ? 1 : 0);
  }
  fail(0, "expected 'accel', 'scop' or 'endscop'");
}

void Parser::parseRange(Span Inside) {
  size_t Colon = find(":", Inside);
  if (Inside.empty())
    fail(Inside.End, "expected a range such as '0:n'");
  Result.Operands.push_back({Operand::Integer, {Inside.Begin, Colon}, 0});
  if (Colon == Inside.End) {
    Result.Operands.push_back({Operand::Integer, {Colon, Colon}, 1});
    return;
  }
  Span Length = {Colon + 1, Inside.End};
  if (Length.empty())
    fail(Inside.End, "expected a length after ':'");
  if (size_t Second = find(":", Length); Second != Length.End)
    fail(Second, "a section has no stride; write '[start:length]'");
  Result.Operands.push_back({Operand::Integer, Length});
}

Item Parser::parseItem(Operand::Role Holds, Span Part) {
  if (Part.empty())
    fail(Part.End, Holds == Operand::Object
                       ? "expected a variable or an array section"
                       : "expected expression");
  Item Parsed = {Part, Result.Operands.size()};
  auto IsRange = [&](size_t At) {
    return Holds == Operand::Object && Words[At] == "[" &&
           find(":", {At + 1, Closer[At]}) != Closer[At];
  };
  size_t At = Part.Begin;
  while (At != Part.End && !IsRange(At))
    At = Closer[At] + 1;
  if (At == Part.Begin)
    fail(At, "expected an array or a pointer before '['");
  if (size_t Colon = find(":", {Part.Begin, At}); Colon != At)
    fail(Colon, "unexpected ':'");
  Result.Operands.push_back({Holds, {Part.Begin, At}});

  for (; At != Part.End; At = Closer[At] + 1, ++Parsed.Rank) {
    if (Words[At] != "[")
      fail(At, "expected ',' or ')' after an array section");
    parseRange({At + 1, Closer[At]});
  }
  return Parsed;
}

/// Takes the `to:` of `map(to: a)`, or the like, off the front of \p Inside.
StringRef Parser::parseModifier(const ClauseRule &Rule, Span &Inside) const {
  bool IsMap = Rule.Kind == ClauseKind::Map;
  StringRef Allowed = IsMap ? Form->MapTypes : Rule.Modifiers;
  if (Allowed.empty())
    return {};
  if (IsMap && find(":", Inside) == Inside.End)
    return listed(Allowed).front();
  StringRef Given = word(Inside.Begin);
  if (!is_contained(listed(Allowed), Given))
    fail(Inside.Begin, "expected " + alternatives(Allowed) + " in '" +
                           Rule.Name + "' on " + quotedName(Form->Kind));
  if (word(Inside.Begin + 1) != ":")
    fail(Inside.Begin + 1, "expected ':' after '" + Given + "'");
  Inside.Begin += 2;
  return Given;
}

/// An item may be scratch or reduced, once; and placed, once.
void Parser::checkRepeats(const Clause &Last) const {
  auto Family = [](const Clause &One) {
    return One.Kind == ClauseKind::Private ? ClauseKind::Reduction : One.Kind;
  };
  if (Family(Last) != ClauseKind::Reduction && Last.Kind != ClauseKind::Place)
    return;
  std::vector<std::string> Seen;
  for (const Clause &Other : Result.Clauses) {
    if (Family(Other) != Family(Last))
      continue;
    for (const Item &One : Other.Items) {
      std::string Name = spell(Words, One.Words);
      if (is_contained(Seen, Name))
        fail(One.Words.Begin, "'" + Name + "' is already listed");
      Seen.push_back(Name);
    }
  }
}

/// Returns where the clause that begins at \p At ends.
size_t Parser::parseClause(size_t At) {
  StringRef Name = word(At);
  std::string Owner = quotedName(Form->Kind);
  if (Form->Clauses.empty())
    fail(At, "extra tokens at end of " + Owner);
  const ClauseRule *Rule = findClause(Name);
  if (!Rule) {
    std::string Known =
        (Form->Clauses + " " + (At == 1 ? DirectiveWords : "")).str();
    StringRef Meant = nearest(Name, Known);
    if (!Meant.empty())
      fail(At, "unknown clause '" + Name + "'; did you mean '" + Meant + "'?");
    fail(At, "expected " + alternatives(Form->Clauses) + " on " + Owner);
  }
  if (!is_contained(listed(Form->Clauses), Name))
    fail(At, "'" + Name + "' is not a clause of " + Owner + "; expected " +
                 alternatives(Form->Clauses));
  if (Rule->Holds != Operand::Object &&
      is_contained(map_range(Result.Clauses, std::mem_fn(&Clause::Kind)),
                   Rule->Kind))
    fail(At, Owner + " cannot have more than one '" + Name + "' clause");

  Clause &Parsed = Result.Clauses.emplace_back(Clause{Rule->Kind});
  if (Rule->Kind == ClauseKind::Independent) {
    if (word(At + 1) == "(")
      fail(At + 1, "'independent' takes no arguments");
    return At + 1;
  }
  if (word(At + 1) != "(")
    fail(At + 1, "expected '(' after '" + Name + "'");
  Span Inside = {At + 2, Closer[At + 1]};
  Parsed.Modifier = parseModifier(*Rule, Inside);
  for (size_t Begin = Inside.Begin; Begin <= Inside.End;) {
    size_t End = Rule->Holds == Operand::Condition
                     ? Inside.End
                     : find(",", {Begin, Inside.End});
    Parsed.Items.push_back(parseItem(Rule->Holds, {Begin, End}));
    Begin = End + 1;
  }
  checkRepeats(Parsed);
  return Inside.End + 1;
}

Directive Parser::parseDirective() {
  size_t At = parseName();
  Result.Kind = Form->Kind;
  matchBrackets();
  while (At != Words.size()) {
    if (!Result.Clauses.empty() && Words[At] == ",")
      ++At;
    At = parseClause(At);
  }
  if (Form->NeedsClause && all_of(Result.Clauses, [](const Clause &Given) {
        return Given.Kind == ClauseKind::If;
      }))
    fail(At, "expected " + alternatives(Form->Clauses.rsplit(" if").first) +
                 " on " + quotedName(Form->Kind));
  return std::move(Result);
}

bool isKeyword(StringRef Word) {
  return findClause(Word) || is_contained(listed(DirectiveWords), Word);
}

bool takesStatement(DirectiveKind Kind) {
  return Kind == DirectiveKind::Region || Kind == DirectiveKind::Loop ||
         Kind == DirectiveKind::Data;
}

std::string quotedName(DirectiveKind Kind) {
  const auto *Rule = find_if(DirectiveRules, [&](const DirectiveRule &Known) {
    return Known.Kind == Kind;
  });
  return ("'#pragma " + Rule->Name + "'").str();
}

std::string spell(ArrayRef<StringRef> Words, Span Part) {
  auto InName = [](char C) { return isAlnum(C) || C == '_' || !isASCII(C); };
  std::string Text;
  for (StringRef Word : Words.slice(Part.Begin, Part.End - Part.Begin)) {
    if (!Text.empty() && !Word.empty() && InName(Text.back()) &&
        InName(Word.front()))
      Text += ' ';
    Text += Word;
  }
  return Text;
}

std::variant<Directive, Mistake> parse(ArrayRef<StringRef> Words) {
  try {
    return Parser(Words).parseDirective();
  } catch (Mistake &Found) {
    return std::move(Found);
  }
}

} // namespace accel::syntax
