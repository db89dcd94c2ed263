// Fuzzes the grammar of directives. Each byte of the input picks one word.

#include "directives/Grammar.h"

#include "llvm/ADT/SmallVector.h"

#include <cstdlib>

using namespace accel::syntax;
using namespace llvm;

static constexpr StringLiteral Vocabulary =
    "accel scop endscop region loop data enter exit update if independent "
    "reduction private map place tile threads to from tofrom alloc release "
    "use_device_ptr global shared constant min max ( ) [ ] { } , : :: ? . -> "
    "< > >> + - * & | ^ && || a n 0 16 \"text\" sizeof";

static void require(bool Condition) {
  if (!Condition)
    std::abort();
}

/// Later steps index the words and the operands with what the parser returns.
static void check(const Directive &Parsed, ArrayRef<StringRef> Words) {
  auto CheckSpan = [&](Span Part) {
    require(Part.Begin <= Part.End && Part.End <= Words.size());
    require(spell(Words, Part).empty() == Part.empty());
  };
  for (const Operand &Each : Parsed.Operands)
    CheckSpan(Each.Words);
  for (const Clause &Group : Parsed.Clauses)
    for (const Item &Each : Group.Items) {
      CheckSpan(Each.Words);
      require(Each.FirstOperand + 2 * Each.Rank < Parsed.Operands.size());
    }
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  SmallVector<StringRef> Choices;
  Vocabulary.split(Choices, ' ');
  // The preprocessor passes on only the first three words as a pragma's name.
  std::vector<StringRef> Words = {Choices[Size ? Data[0] % 3 : 0]};
  for (size_t I = 1; I < Size; ++I)
    Words.push_back(Choices[Data[I] % Choices.size()]);

  std::variant<Directive, Mistake> Result = parse(Words);
  if (auto *Problem = std::get_if<Mistake>(&Result))
    require(Problem->Word <= Words.size() && !Problem->Message.empty());
  else
    check(std::get<Directive>(Result), Words);
  return 0;
}
