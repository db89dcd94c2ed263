// A bug must not pass for a spent budget, and a broken plan must not pass at all.

#include "accel/mapper/IslContext.h"
#include "accel/mapper/Mapper.h"
#include "accel/mapper/Text.h"
#include "accel/mapper/Verify.h"

#include <gtest/gtest.h>
#include <isl/set.h>

using namespace accel;
using namespace accel::plan;

namespace {

constexpr const char *Fill = R"(region
parameter n
parameter p
array a type=f64 strides=8 base=p
loop i
statement S loops=0 domain="{ S[i] : 0 <= i < n }"
  reference a writes access="{ S[i] -> a[i] }"
)";

TEST(Budget, IsSpentByLongWork) {
  IslContext Isl;
  auto Work = [&] { return isl::set(Isl, "{ [i] : 0 < i < 9 }").lexmin(); };
  EXPECT_THROW(withinBudget(Isl, 10, Work), BudgetSpent);
  EXPECT_FALSE(withinBudget(Isl, 100'000, Work).is_empty());
}

TEST(Budget, IsNotBlamedForMisuse) {
  IslContext Isl;
  isl::set Line(Isl, "{ [i] }"), Plane(Isl, "{ [i, j] }");
  EXPECT_THROW(withinBudget(Isl, 100'000, [&] { return Line.unite(Plane); }),
               InternalError);
  // Also where isl's C interface returns the error as a truth value.
  EXPECT_THROW(withinBudget(Isl, 100'000,
                            [&] {
                              return isl_set_involves_dims(Line.get(),
                                                           isl_dim_set, 5, 1);
                            }),
               InternalError);
}

TEST(Mapper, SaysWhenItHasABug) {
  IslContext Isl;
  Region Broken = parseRegion(Isl, Fill);
  Broken.Statements[0].References[0].Array = 7;
  Target Gpu = *findTarget("sm_80");
  Plan Result = mapRegion(Broken, {&Gpu, 1});
  EXPECT_EQ(Result.Refusal, InternalErrorRefusal);
  ASSERT_EQ(Result.Remarks.size(), 1U);
  EXPECT_EQ(Result.Remarks[0].Severity, Remark::Kind::InternalError);
}

TEST(Mapper, RecoversFromABugWithACheaperStrategy) {
  IslContext Isl;
  Target Gpu = *findTarget("sm_80");
  Plan Result = mapRegion(parseRegion(Isl, Fill), {&Gpu, 1},
                          [](std::string_view Pass, const auto &) {
                            ensure(Pass != "split-pivots", "this pass works");
                          });
  EXPECT_EQ(Result.Refusal, "");
  ASSERT_EQ(Result.Remarks.size(), 2U);
  EXPECT_EQ(Result.Remarks[0].Severity, Remark::Kind::InternalError);
  EXPECT_EQ(Result.Remarks[1].Severity, Remark::Kind::CheaperStrategy);
}

/// What verify says of a kernel of 32 threads.
std::string complaint(const char *Machine, Block Body) {
  Program Whole = {*findTarget(Machine)};
  Whole.Kernels.push_back(
      {.Name = "k", .Threads = {32, 1, 1}, .Body = std::move(Body)});
  try {
    verify(Whole, Region());
    return "";
  } catch (const InternalError &Bug) {
    return Bug.what();
  }
}

TEST(VerifyPlan, FindsUnboundNames) {
  Expr X = Expr::variable("x");
  EXPECT_EQ(complaint("sm_80", {Let{"x", 1}, Let{"y", X}}), "");
  EXPECT_EQ(complaint("sm_80", {If{1, {Let{"x", 1}}}, Let{"y", X}}),
            "k for sm_80 uses the variable x, which is not bound there");
  EXPECT_EQ(complaint("sm_80", {Copy{{"a"}, {"a"}}}),
            "k for sm_80 uses the buffer a, which is not bound there");
}

TEST(VerifyPlan, FindsNodesOfAnotherTarget) {
  EXPECT_EQ(complaint("avx2", {Lanes{"l", 4}}), "");
  EXPECT_NE(complaint("sm_80", {Lanes{"l", 4}}), "");
  EXPECT_NE(complaint("avx2", {Barrier{}}), "");
  EXPECT_NE(complaint("sm_80", {Launch{}}), "");
}

TEST(VerifyPlan, FindsAChoiceThatCanFail) {
  Program Whole = {.Machine = *findTarget("sm_80"), .Host = {Choice{{{}}}}};
  EXPECT_NO_THROW(verify(Whole, Region()));
  Whole.Host = {Choice{{{.Legal = Expr::variable(Workers)}}}};
  EXPECT_THROW(verify(Whole, Region()), InternalError);
}

TEST(VerifyPlan, FindsDivergentBarriers) {
  auto Under = [](const char *Index) -> Block {
    return {Let{"v", Expr::variable(Index) + 1},
            For{"i", 0, Expr::variable("v"), 1, For::Hint::Plain, {Barrier{}}}};
  };
  EXPECT_EQ(complaint("sm_80", Under(BlockIndex[0])), "");
  EXPECT_EQ(complaint("sm_80", Under(ThreadIndex[0])),
            "k for sm_80 has a barrier that only some threads may reach");
}

} // namespace
