// Each rewrite of a GPU kernel's code, on a few nodes that are written by hand.

#include "gpu/rewrite/Rewrites.h"
#include "accel/mapper/IslContext.h"
#include "accel/mapper/Text.h"

#include <gtest/gtest.h>
#include <sstream>

using namespace accel;
using namespace accel::gpu;
using namespace accel::plan;

namespace {

class Rewrite : public testing::Test {
protected:
  /// The plan's text for \p Code, without the indentation of host code.
  static std::string text(Block Code) {
    std::istringstream Lines(printProgram({.Host = std::move(Code)}));
    std::string Result = "\n";
    for (std::string Line; std::getline(Lines, Line);)
      if (Line.starts_with("    "))
        Result += Line.substr(4) + "\n";
    return Result;
  }
  static Call product(Address Sum, Address Left, Address Right) {
    return {"S", 0, {}, {std::move(Sum), std::move(Left), std::move(Right)}};
  }
  std::string declare(const char *Stem, Memory Space) {
    return Buffers.declare(Stem, Space, 128, 16).Name;
  }

  IslContext Isl;
  /// `*c += *a * *b`, where the statement may not read b.
  const Region Model = parseRegion(Isl, R"(region
parameter n
parameter p
array a type=f64 strides=8 base=p
array b type=f64 strides=8 base=p
array c type=f64 strides=8 base=p
statement S domain="{ S[] }"
  reference c reads writes access="{ S[] -> c[0] }"
  reference a reads access="{ S[] -> a[0] }"
  reference b reads must=false access="{ S[] -> b[0] }"
  product sum=0 left=1 right=2 fused
)");
  const Accesses Uses{Scope(Model), {Nest::Kind::Leaf, {0}}};
  const Dimension Row{"i"}, Column{"j"}, Step{"k"};
  const Expr I = variable("i"), J = variable("j"), K = variable("k"),
             N = variable("n");
  BufferTable Buffers;
};

class Pipeline : public Rewrite {
protected:
  const std::string Tile = declare("a", Memory::Shared);
  const For Strips{
      "k",
      0,
      N,
      1,
      For::Hint::Plain,
      {Copy{{Tile}, {"a", 8 * K}, 8, 8, ScalarType::F64, Copy::Mode::Async},
       AwaitCopies{}, Barrier{}, product({"c"}, {Tile}, {"b"}), Barrier{}}};
};

TEST_F(Pipeline, FetchesTheNextStripIntoTheOtherHalf) {
  Buffers.DoubleBuffered[Tile] = 64;
  EXPECT_EQ(text(pipelineCopies({Strips}, Buffers)), R"(
if 0 < n
  copy async 8 bytes _shared_a[0] <- a[0]
  for k from 0 below n
    await-copies
    barrier
    if k + 1 < n
      copy async 8 bytes _shared_a[64 * ((k + 1) % 2)] <- a[8 * (k + 1)]
    call S(c[0], _shared_a[64 * (k % 2)], b[0])
)");
}

TEST_F(Pipeline, EndsWithABarrierIfTheLoopRunsAgain) {
  Buffers.DoubleBuffered[Tile] = 64;
  const For Outer{"i", 0, N, 1, For::Hint::Plain, {Strips}};
  EXPECT_TRUE(
      text(pipelineCopies({Outer}, Buffers)).ends_with("b[0])\n    barrier\n"));
}

TEST_F(Pipeline, LeavesATileWithOneHalf) {
  EXPECT_EQ(text(pipelineCopies({Strips}, Buffers)), text({Strips}));
}

class Vectorize : public Rewrite {
protected:
  Vectorizer Wide{Model, Uses, Buffers, 16};

  /// Two products whose operands are neighbours from \p Offset on.
  static Block pair(const char *Sum, const char *Right, const Expr &Offset) {
    return {product({Sum}, {"a", Offset}, {Right, Offset}),
            product({Sum}, {"a", Offset + 8}, {Right, Offset + 8})};
  }
};

TEST_F(Vectorize, JoinsCertainLoadsIfTheyProveAligned) {
  EXPECT_EQ(text(Wide.run(pair("c", "b", 8 * N * I))), R"(
copy 16 bytes _private_fragment[0] <- a[8 * i * n]
call S(c[0], _private_fragment[0], b[8 * n * i])
call S(c[0], _private_fragment[8], b[8 * n * i + 8])
)");
  EXPECT_EQ(Wide.Aligned.condition().str(), "8 * n % 16 == 0 && a % 16 == 0");
}

TEST_F(Vectorize, SpeculatesOnlyInATileThatAllowsIt) {
  const std::string Tile = declare("b", Memory::Shared);
  Buffers.Speculatable.insert(Tile);
  EXPECT_NE(text(Wide.run(pair("c", Tile.c_str(), 0))).find("<- _shared_b[0]"),
            std::string::npos);
}

TEST_F(Vectorize, LeavesWhatIsWrittenOrMisaligned) {
  for (const Block &Code :
       {pair("a", "b", 0), pair("c", "b", 8), pair("c", "b", 8 * I)})
    EXPECT_EQ(text(Wide.run(Code)), text(Code));
}

TEST_F(Vectorize, JoinsStoresAtTheLast) {
  const std::string Own = declare("c", Memory::Private);
  EXPECT_EQ(
      text(Wide.run({Copy{{"c", 0}, {Own, 0}, 8}, Copy{{"c", 8}, {Own, 8}, 8}},
                    Vectorizer::Kind::Stores)),
      R"(
copy 8 bytes _private_fragment[0] <- _private_c[0]
copy 8 bytes _private_fragment[8] <- _private_c[8]
copy 16 bytes c[0] <- _private_fragment[0]
)");
}

class Tensorize : public Rewrite {
protected:
  const Address Sum{declare("c", Memory::Private), 8 * variable(UnrollIndex)};
  const Address A{declare("a", Memory::Shared), 800 * I + 8 * K};
  const Address B{declare("b", Memory::Shared), 800 * K + 8 * J};
  /// One warp.
  const Axes Tile{{&Column, MmaColumnLanes, 2, MmaColumnVector, MmaColumnLanes},
                  {&Row, MmaRowLanes, 1, 1, MmaRowLanes}};

  std::string run(const Call &Product, int64_t Steps) {
    auto Code =
        tensorize({Product}, Model, findTarget("sm_90").value_or(Target()),
                  Buffers, Tile, {.Dim = &Step, .Unroll = Steps});
    return Code ? text(substitute(
                      *Code, {{"_tilei", 0}, {"_tilej", 0}, {"_tilek", 0}}))
                : "";
  }
};

TEST_F(Tensorize, TakesTheShapeThatFitsWhicheverOperandIsFirst) {
  EXPECT_EQ(run(product(Sum, A, B), 8), R"(
mma 8x8 by m8n8k4 _private_c[0] += f64 _shared_a[0] strides (800, 8) * f64 _shared_b[0] strides (8, 800)
mma 8x8 by m8n8k4 _private_c[0] += f64 _shared_a[32] strides (800, 8) * f64 _shared_b[3200] strides (8, 800)
)");
  EXPECT_EQ(run(product(Sum, B, A), 8), run(product(Sum, A, B), 8));
}

TEST_F(Tensorize, NeedsWholeInstructionsAndSharedOperands) {
  EXPECT_EQ(run(product(Sum, A, B), 6), "");
  EXPECT_EQ(run(product(Sum, {"a", A.Offset}, B), 8), "");
  EXPECT_EQ(run(product(Sum, {A.Buffer, I + J}, B), 8), "");
  EXPECT_EQ(run(product(Sum, {A.Buffer, I * K}, B), 8), "");
}

TEST_F(Rewrite, JamsOnlyTheLoopsThatIterationsShare) {
  auto LoopTo = [&](const Expr &End) {
    return For{"k", 0, End, 1, For::Hint::Plain, {Copy{{"c", I}, {"a", K}, 1}}};
  };
  EXPECT_EQ(
      text(unrollAndJam({LoopTo(N), LoopTo(I)}, {{.Dim = &Row, .Unroll = 2}})),
      R"(
for k from 0 below n
  copy 1 bytes c[_tilei] <- a[k]
  copy 1 bytes c[_tilei + 1] <- a[k]
for k from 0 below _tilei
  copy 1 bytes c[_tilei] <- a[k]
for k from 0 below _tilei + 1
  copy 1 bytes c[_tilei + 1] <- a[k]
)");
}

TEST_F(Rewrite, UnrollsOnlyTheLoopsThatIndexRegisters) {
  auto Fill = [&](const std::string &To) {
    return For{"k", 0, 2, 1, For::Hint::Plain, {Copy{{To, K}, {"a"}, 1}}};
  };
  EXPECT_EQ(text(unrollPrivateIndices(
                {Fill(declare("c", Memory::Private)), Fill("c")}, Model,
                Buffers, {16, 16})),
            R"(
copy 1 bytes _private_c[0] <- a[0]
copy 1 bytes _private_c[1] <- a[0]
for k from 0 below 2
  copy 1 bytes c[k] <- a[0]
)");
}

TEST_F(Rewrite, TestsThatIndicesFitIn32Bits) {
  const Kernel Built{
      .Body = {
          For{"i", 0, N, 1, For::Hint::Plain, {Copy{{"c", 8 * I}, {"a"}, 8}}}}};
  const Expr Fits = fitsIn32Bits(Built, {1, 1, 1});
  EXPECT_TRUE(substitute(Fits, {{"n", 1 << 27}}).is(1));
  EXPECT_TRUE(substitute(Fits, {{"n", 1 << 28}}).is(0));
}

} // namespace
