// Reads a region from text.

#include "accel/mapper/Text.h"
#include "accel/mapper/Verify.h"
#include "text/Scanner.h"
#include "text/Schema.h"

#include <fmt/core.h>
#include <isl/aff.h>
#include <isl/map.h>
#include <isl/set.h>

#include <map>
#include <regex>
#include <sstream>
#include <utility>

namespace accel {

using text::quote;
using text::Scanner;

static void require(bool Holds, const std::string &Otherwise) {
  if (!Holds)
    throw ParseError(Otherwise);
}

static isl::set dropUnusedParameters(isl::set Object) {
  return isl::manage(isl_set_drop_unused_params(Object.release()));
}
static isl::map dropUnusedParameters(isl::map Object) {
  return isl::manage(isl_map_drop_unused_params(Object.release()));
}
static isl::pw_aff dropUnusedParameters(isl::pw_aff Object) {
  return isl::manage(isl_pw_aff_drop_unused_params(Object.release()));
}

namespace {
class Parser {
public:
  explicit Parser(isl::ctx Isl) : Context(Isl) {}

  void parseLine(Scanner Line);
  Region finish();

  /// Takes one field of the current line.
  template <typename T>
  void operator()(const char *Key, T &Value,
                  const std::type_identity_t<T> &Default = {}) {
    if (auto Field = Fields.extract(Key))
      read(Field.mapped(), Value);
    else if constexpr (requires { Value.is_null(); })
      throw ParseError(fmt::format("'{}' is missing", Key));
    else
      Value = Default;
  }

private:
  void read(const std::string &Text, std::string &Value) { Value = Text; }
  void read(const std::string &Text, bool &Value) {
    require(Text == "true" || Text == "false", "expected true or false");
    Value = Text == "true";
  }
  template <typename T>
  void read(const std::string &Text, std::optional<T> &Value) {
    read(Text, Value.emplace());
  }
  template <typename T> void read(const std::string &Text, T &Value) {
    if constexpr (std::is_enum_v<T>) {
      auto Names = namesOf(Value);
      auto Found = std::ranges::find(Names, Text);
      require(Found != Names.end(), "unknown value " + quote(Text));
      Value = static_cast<T>(Found - Names.begin());
    } else if constexpr (requires { Value.is_null(); }) {
      readIsl(Text, Value);
    } else {
      Scanner Rest(Text);
      scan(Rest, Value);
      Rest.expectEnd();
    }
  }

  /// An object that starts with its brace may use any earlier parameter.
  template <typename T> void readIsl(const std::string &Text, T &Value) {
    if (Text.starts_with('{')) {
      std::string Names;
      for (const std::string &Name : Parameters)
        Names += (Names.empty() ? "" : ",") + Name;
      Value = dropUnusedParameters(T(Context, "[" + Names + "] -> " + Text));
    } else {
      Value = T(Context, Text);
    }
  }

  void scan(Scanner &Rest, Expr &Value) { Value = Rest.expression(); }
  template <std::integral T> void scan(Scanner &Rest, T &Value) {
    int64_t Number = Rest.integer();
    require(Number >= 0 && std::in_range<T>(Number),
            fmt::format("{} is out of range", Number));
    Value = Number;
  }
  template <typename T> void scan(Scanner &Rest, std::vector<T> &List) {
    do
      scan(Rest, List.emplace_back());
    while (Rest.accept(","));
  }

  void parseFields(Scanner &Line, auto &Record, const auto &...Surroundings) {
    while (!Line.atEnd()) {
      std::string Key = Line.word();
      std::string Value = Line.accept("=") ? Line.word() : "true";
      require(Fields.emplace(Key, Value).second, quote(Key) + " is repeated");
    }
    text::fields(*this, Record, Surroundings...);
    if (!Fields.empty())
      throw ParseError("unknown field " + quote(Fields.begin()->first));
  }

  std::string newName(Scanner &Line);
  Statement &lastStatement();
  void parseReference(Scanner &Line);

  isl::ctx Context;
  Region Result;
  std::map<std::string, std::string> Fields;
  std::set<std::string> Parameters;
};
} // namespace

std::string Parser::newName(Scanner &Line) {
  static const std::regex Identifier("[A-Za-z]\\w{0,999}");
  std::string Name = Line.word();
  require(std::regex_match(Name, Identifier), quote(Name) + " is not a name");
  return Name;
}

Statement &Parser::lastStatement() {
  require(!Result.Statements.empty(), "this line must follow a statement");
  return Result.Statements.back();
}

void Parser::parseReference(Scanner &Line) {
  Statement &S = lastStatement();
  std::string Name = Line.word();
  auto A = std::ranges::find(Result.Arrays, Name, &Array::Name);
  require(A != Result.Arrays.end(), "no array " + quote(Name));
  Reference &R = S.References.emplace_back();
  R.Array = A - Result.Arrays.begin();
  parseFields(Line, R, *A);
}

void Parser::parseLine(Scanner Line) {
  if (Line.atEnd())
    return;
  std::string Keyword = Line.word();
  if (Keyword == "region") {
    parseFields(Line, Result);
  } else if (Keyword == "parameter") {
    Parameter P{.Name = newName(Line)};
    parseFields(Line, P);
    Parameters.insert(Result.Parameters.emplace_back(P).Name);
  } else if (Keyword == "assume") {
    parseFields(Line, Result.Assumptions.emplace_back());
  } else if (Keyword == "array") {
    parseFields(Line, Result.Arrays.emplace_back(Array{.Name = newName(Line)}));
  } else if (Keyword == "loop") {
    parseFields(Line, Result.Loops.emplace_back(Loop{Line.word()}), Result);
  } else if (Keyword == "statement") {
    Statement &S = Result.Statements.emplace_back();
    S.Name = newName(Line);
    parseFields(Line, S, Result);
  } else if (Keyword == "operand") {
    read(Line.word(), lastStatement().Operands.emplace_back());
    Line.expectEnd();
  } else if (Keyword == "reference") {
    parseReference(Line);
  } else if (Keyword == "update") {
    std::vector<Reference> &References = lastStatement().References;
    require(!References.empty(), "an update must follow a reference");
    parseFields(Line, References.back().Reduction.emplace());
  } else if (Keyword == "product") {
    parseFields(Line, lastStatement().Factors.emplace());
  } else if (Keyword == "final") {
    FinalValue &F = Result.FinalValues.emplace_back();
    F.Address = Line.word();
    parseFields(Line, F);
  } else {
    throw ParseError("unknown keyword " + quote(Keyword));
  }
}

Region Parser::finish() {
  verify(Result);
  for (Statement &S : Result.Statements)
    for (Reference &R : S.References) {
      if (!R.Access.domain().is_subset(S.Domain))
        R.Access = R.Access.intersect_domain(S.Domain);
      require(
          R.IsView || R.Access.is_single_valued(),
          fmt::format("a reference of {} has several elements, but is no view",
                      S.Name));
    }
  return std::move(Result);
}

Region parseRegion(isl::ctx Context, std::string_view Text) {
  Parser Reader(Context);
  unsigned Number = 0;
  try {
    std::istringstream Lines{std::string(Text)};
    for (std::string Line; std::getline(Lines, Line);) {
      ++Number;
      Reader.parseLine(Scanner(Line));
    }
    return Reader.finish();
  } catch (const std::exception &Error) {
    throw ParseError(fmt::format("line {}: {}", Number, Error.what()));
  }
}

} // namespace accel
