// The grammar of directives, over plain words. It knows nothing of Clang.

#ifndef ACCEL_CLANG_PLUGIN_DIRECTIVES_GRAMMAR_H
#define ACCEL_CLANG_PLUGIN_DIRECTIVES_GRAMMAR_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <cstddef>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace accel::syntax {

enum class DirectiveKind : uint8_t {
  Region,
  Loop,
  Data,
  EnterData,
  ExitData,
  Update,
  Scop,
  EndScop,
  Routine,
};

enum class ClauseKind : uint8_t {
  If,
  Independent,
  Reduction,
  Private,
  Map,
  Place,
  Tile,
  Threads,
  To,
  From,
  UseDevicePointer,
};

/// The words from Begin up to End.
struct Span {
  size_t Begin = 0;
  size_t End = 0;
  bool empty() const { return Begin == End; }
};

/// A C expression, which the grammar delimits and Clang parses.
struct Operand {
  enum Role : uint8_t { Condition, Integer, Object };
  Role Is = Integer;
  /// Empty where the source leaves out an integer, which then is Default.
  Span Words;
  int Default = 0;
};

/// One of the things between a clause's parentheses.
struct Item {
  Span Words;
  /// Its place among the directive's operands. A start and a length follow for
  /// each of a section's ranges.
  size_t FirstOperand = 0;
  size_t Rank = 0;
};

struct Clause {
  ClauseKind Kind = ClauseKind::If;
  /// What precedes the colon, as in `map(to: ...)`; the default if left out.
  llvm::StringRef Modifier;
  std::vector<Item> Items;
};

struct Directive {
  DirectiveKind Kind = DirectiveKind::Region;
  std::vector<Clause> Clauses;
  std::vector<Operand> Operands;
};

struct Mistake {
  /// The word at fault; one past the last for the end of the line.
  size_t Word = 0;
  std::string Message;
};

/// \p Words are the spellings of the tokens that follow `#pragma`.
std::variant<Directive, Mistake> parse(llvm::ArrayRef<llvm::StringRef> Words);

/// Whether \p Word names a directive or a clause.
bool isKeyword(llvm::StringRef Word);

/// Whether the directive applies to the statement after it.
bool takesStatement(DirectiveKind Kind);

/// As in `'#pragma accel loop'`, with the quotes.
std::string quotedName(DirectiveKind Kind);

/// The words as one string, with spaces only where they are needed.
std::string spell(llvm::ArrayRef<llvm::StringRef> Words, Span Part);

} // namespace accel::syntax

#endif
