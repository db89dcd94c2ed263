// Tests the grammar of directives, on examples and on random edits of them.

#include "directives/Grammar.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringExtras.h"

#include <gtest/gtest.h>

#include <random>

using namespace accel::syntax;
using Words = llvm::SmallVector<llvm::StringRef>;

static Words wordsOf(llvm::StringRef Text) {
  Words Result;
  llvm::SplitString(Text, Result);
  return Result;
}

TEST(Grammar, SplitsASectionAtTheColonThatNoQuestionMarkOwns) {
  Words Given = wordsOf("accel update to ( g -> a [ k ] [ c ? 1 : 2 : n ] )");
  auto Parsed = std::get<Directive>(parse(Given));
  ASSERT_EQ(Parsed.Operands.size(), 3U);
  EXPECT_EQ(spell(Given, Parsed.Operands[0].Words), "g->a[k]");
  EXPECT_EQ(spell(Given, Parsed.Operands[1].Words), "c?1:2");
  EXPECT_EQ(spell(Given, Parsed.Operands[2].Words), "n");
}

TEST(Grammar, TakesDeepNestingWithoutRecursion) {
  Words Given = wordsOf("accel if");
  Given.append(100000, "(");
  Given.push_back("x");
  Given.append(100000, ")");
  EXPECT_TRUE(std::holds_alternative<Directive>(parse(Given)));
}

/// Clang's parser must not run out of an operand and into the user's code.
static bool isSelfContained(const Words &Given, Span Part) {
  int Depth = 0;
  for (size_t At = Part.Begin; At != Part.End && Depth >= 0; ++At)
    Depth += Given[At].find_first_of("([{") == 0   ? 1
             : Given[At].find_first_of(")]}") == 0 ? -1
                                                   : 0;
  return Depth == 0;
}

static void checkResult(const Words &Given, const Directive &Parsed) {
  size_t Next = 0;
  for (const Clause &One : Parsed.Clauses)
    for (const Item &Listed : One.Items) {
      ASSERT_EQ(Listed.FirstOperand, Next);
      Next += 1 + 2 * Listed.Rank;
    }
  ASSERT_EQ(Next, Parsed.Operands.size());
  for (const Operand &One : Parsed.Operands) {
    ASSERT_LE(One.Words.Begin, One.Words.End);
    ASSERT_LT(One.Words.End, Given.size());
    ASSERT_TRUE(isSelfContained(Given, One.Words));
  }
}

TEST(Grammar, AnswersEveryRandomEditWithADirectiveOrAMistake) {
  const std::vector<Words> Seeds = {
      wordsOf("accel region if ( n > 1 ) , reduction ( + : s , h [ 0 : n ] )"),
      wordsOf("accel place ( shared : a ) tile ( 4 , 8 ) threads ( 2 )"),
      wordsOf("accel loop independent private ( t [ : n ] [ 1 ] )"),
      wordsOf(
          "accel data map ( to : a [ c ? 1 : 2 : n ] ) use_device_ptr ( p )"),
      wordsOf("accel exit data map ( ( T ) { 0 } . a [ 0 : 1 ] )"),
      wordsOf("accel update to ( a ) from ( b )"),
      wordsOf("scop")};
  std::mt19937 Random(1);
  unsigned Accepted = 0;
  for (unsigned Round = 0; Round != 20000; ++Round) {
    Words Given = Seeds[Random() % Seeds.size()];
    for (unsigned Edits = Random() % 4; Edits != 0 && !Given.empty(); --Edits) {
      const Words &Donor = Seeds[Random() % Seeds.size()];
      auto *At = Given.begin() + Random() % Given.size();
      if (Random() % 2 == 0)
        Given.erase(At);
      else
        Given.insert(At + 1, Donor[Random() % Donor.size()]);
    }
    SCOPED_TRACE(llvm::join(Given, " "));
    auto Result = parse(Given);
    if (auto *Wrong = std::get_if<Mistake>(&Result)) {
      ASSERT_LE(Wrong->Word, Given.size());
      continue;
    }
    ++Accepted;
    ASSERT_NO_FATAL_FAILURE(checkResult(Given, std::get<Directive>(Result)));
  }
  EXPECT_GT(Accepted, 4000U);
}
