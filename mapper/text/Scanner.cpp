// Words, quoted strings, numbers and expressions within one line of text.

#include "text/Scanner.h"

#include "accel/mapper/Text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>

namespace accel::text {

using Kind = Expr::Kind;

static constexpr unsigned MaxNesting = 500;

static bool isQuotable(char C) {
  return C >= ' ' && C <= '~' && C != '"' && C != '\\';
}

static bool isBare(char C) {
  return isQuotable(C) && C != ' ' && C != '=' && C != '#';
}

static bool isNameCharacter(unsigned char C) {
  return std::isalnum(C) || C == '_';
}

/// Removes and returns the longest prefix whose characters satisfy \p Test.
static std::string_view takeWhile(std::string_view &Text, auto Test) {
  std::string_view Taken(Text.begin(), std::ranges::find_if_not(Text, Test));
  Text.remove_prefix(Taken.size());
  return Taken;
}

static std::string escape(uint8_t Byte) {
  static constexpr char Digits[] = "0123456789ABCDEF";
  return {'\\', Digits[Byte / 16], Digits[Byte % 16]};
}

std::string quote(std::string_view Text) {
  if (!Text.empty() && std::ranges::all_of(Text, isBare))
    return std::string(Text);
  std::string Quoted = "\"";
  for (char C : Text)
    Quoted += isQuotable(C) ? std::string(1, C) : escape(C);
  return Quoted + '"';
}

void Scanner::skipBlanks() {
  takeWhile(Rest, [](unsigned char C) { return std::isspace(C); });
}

bool Scanner::atEnd() {
  skipBlanks();
  return Rest.empty() || Rest[0] == '#';
}

bool Scanner::accept(std::string_view Token) {
  skipBlanks();
  if (!Rest.starts_with(Token))
    return false;
  Rest.remove_prefix(Token.size());
  return true;
}

void Scanner::expect(std::string_view Token) {
  if (!accept(Token))
    throw ParseError(fmt::format("expected '{}' at {}", Token, quote(Rest)));
}

void Scanner::expectEnd() {
  if (!atEnd())
    throw ParseError("unexpected " + quote(Rest));
}

std::string Scanner::word() {
  if (!accept("\"")) {
    std::string_view Bare = takeWhile(Rest, isBare);
    if (Bare.empty())
      throw ParseError("expected a word at " + quote(Rest));
    return std::string(Bare);
  }
  std::string Word;
  while (true) {
    Word += takeWhile(Rest, [](char C) { return C != '"' && C != '\\'; });
    if (!accept("\\"))
      break;
    std::string_view Digits = Rest.substr(0, 2);
    uint8_t Byte = 0;
    if (Digits.size() != 2 ||
        std::from_chars(Digits.begin(), Digits.end(), Byte, 16).ptr !=
            Digits.end())
      throw ParseError("expected two hexadecimal digits after a backslash");
    Word += static_cast<char>(Byte);
    Rest.remove_prefix(2);
  }
  expect("\"");
  return Word;
}

int64_t Scanner::integer() {
  skipBlanks();
  int64_t Value = 0;
  auto [End, Error] = std::from_chars(Rest.begin(), Rest.end(), Value);
  if (Error != std::errc())
    throw ParseError("expected a 64-bit integer at " + quote(Rest));
  Rest = {End, Rest.end()};
  return Value;
}

Expr Scanner::primary() {
  if (accept("(")) {
    Expr Inner = expression();
    expect(")");
    return Inner;
  }
  if (Rest.empty() || Rest[0] == '-' || (Rest[0] >= '0' && Rest[0] <= '9'))
    return integer();
  std::string Name(takeWhile(Rest, isNameCharacter));
  if (Name.empty())
    throw ParseError("expected an expression at " + quote(Rest));
  if (!accept("("))
    return Expr::variable(Name);
  if (Name != "min" && Name != "max" && Name != "floordiv")
    throw ParseError("unknown function " + Name);
  Expr Left = expression();
  expect(",");
  Expr Right = expression();
  expect(")");
  return Name == "min"   ? min(Left, Right)
         : Name == "max" ? max(Left, Right)
                         : floorDiv(Left, Right);
}

Expr Scanner::binary(int LeastPrecedence) {
  struct Infix {
    std::string_view Spelling;
    Kind Operation;
    int Precedence;
  };
  static constexpr Infix Operators[] = {
      {"*", Kind::Mul, 6},  {"/", Kind::Div, 6},    {"%", Kind::Rem, 6},
      {"+", Kind::Add, 5},  {"-", Kind::Sub, 5},    {"<=", Kind::LessEqual, 4},
      {"<", Kind::Less, 4}, {"==", Kind::Equal, 3}, {"&&", Kind::And, 2},
      {"||", Kind::Or, 1}};
  Expr Left = primary();
  while (true) {
    const Infix *Next = std::ranges::find_if(Operators, [&](const Infix &Op) {
      return Op.Precedence >= LeastPrecedence && accept(Op.Spelling);
    });
    if (Next == std::end(Operators))
      return Left;
    Left = Expr::make(Next->Operation, {Left, binary(Next->Precedence + 1)});
  }
}

Expr Scanner::expression() {
  if (++Nesting > MaxNesting)
    throw ParseError(fmt::format("more than {} levels of nesting", MaxNesting));
  Expr Result = binary(0);
  if (accept("?")) {
    Expr Then = expression();
    expect(":");
    Result = select(Result, Then, expression());
  }
  --Nesting;
  return Result;
}

} // namespace accel::text
