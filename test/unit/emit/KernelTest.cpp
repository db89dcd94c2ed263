// Runs plans that are written by hand on emu, and looks at their PTX.

#include "emit/support/Pipeline.h"
#include "emit/translate/Backends.h"
#include "emit/translate/Layout.h"

#include "llvm/AsmParser/Parser.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/TargetParser/Host.h"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <numeric>

using namespace accel;
using namespace accel::plan;

namespace {

const Expr Thread = Expr::variable(ThreadIndex[0]);

Copy copyDouble(Address To, Address From) {
  return {std::move(To), std::move(From), 8, 8, ScalarType::F64};
}

Allocate doubles(const char *Name, int64_t Count) {
  return {{Name, Memory::Private, 8 * Count, 8}};
}

Argument input(const char *Name) { return {Name, Argument::Kind::Pointer}; }
Argument output(const char *Name) {
  return {Name, Argument::Kind::Pointer, true};
}

class KernelTest : public testing::Test {
protected:
  KernelTest() {
    llvm::InitializeAllTargets();
    llvm::InitializeAllTargetMCs();
    llvm::InitializeAllAsmPrinters();
    llvm::LLVMContext Context;
    Statements.Bitcode = writeBitcode(llvm::Module("none", Context));
  }

  std::string ptx(int64_t Capability = 80) {
    CompiledProgram Result = {.Kind = ACCEL_PROGRAM_CUDA,
                              .Level = Capability,
                              .Name = "sm_" + std::to_string(Capability),
                              .Plan = &Planned,
                              .Prefix = "test"};
    compileForCuda(Result, {Statements, Tasks});
    return Result.Ptx;
  }

  /// Runs one block. Each of \p Arguments is the address of a value.
  void run(std::vector<void *> Arguments, int64_t DynamicBytes = 0) {
    CompiledProgram Result = {
        .Kind = ACCEL_PROGRAM_EMU,
        .Plan = &Planned,
        .Prefix = "test",
        .Processor = {llvm::Triple(llvm::sys::getProcessTriple())}};
    compileForEmu(Result,
                  {.Statements = Statements, .Tasks = Tasks, .KeepIR = true});
    auto Context = std::make_unique<llvm::LLVMContext>();
    llvm::SMDiagnostic Problem;
    auto Code = llvm::parseAssemblyString(Result.IR, Problem, *Context);
    auto Jit = cantFail(llvm::orc::LLJITBuilder().create());
    cantFail(Jit->addIRModule({std::move(Code), std::move(Context)}));

    struct alignas(64) Line {
      char Bytes[64];
    };
    std::vector<Line> Memory((Result.ExtraSharedBytes[0] + DynamicBytes) / 64 +
                             1);
    int64_t Place[] = {0, 0, 0, 1, 1, 1, ACCEL_STREAMING_NONE};
    cantFail(Jit->lookup("test_k"))
        .toPtr<accel_block_function>()(Arguments.data(), Place, Memory.data());
  }

  StatementLibrary Statements;
  llvm::DefaultThreadPool Threads;
  llvm::ThreadPoolTaskGroup Tasks{Threads};
  Program Planned = {.Machine = findTarget("sm_80").value_or(Target()),
                     .Kernels = {{.Name = "k"}}};
  Kernel &K = Planned.Kernels[0];
  std::vector<double> In = std::vector<double>(128), Out = In;
  double *InAddress = In.data(), *OutAddress = Out.data();
};

#define EXPECT_HAS(Text, Part) EXPECT_NE((Text).find(Part), std::string::npos)

TEST_F(KernelTest, StaticAndDynamicSharedMemoryCrossBarriersInALoop) {
  Expr N = Expr::variable("n");
  K.Threads = {64, 1, 1};
  K.Arguments = {input("in"), output("out"), {"n"}};
  K.Shared = {{"fixed", Memory::Shared, 512, 8},
              {"sized", Memory::Shared, 8 * N, 8}};
  // Each round moves every value two places down.
  Expr Mine = 8 * Thread, Next = 8 * ((Thread + 1) % N);
  K.Body = {doubles("x", 1), copyDouble({"x"}, {"in", Mine}),
            For{"round",
                0,
                3,
                1,
                For::Hint::Plain,
                {copyDouble({"fixed", Mine}, {"x"}), Barrier{},
                 copyDouble({"sized", Mine}, {"fixed", Next}), Barrier{},
                 copyDouble({"x"}, {"sized", Next})}},
            copyDouble({"out", Mine}, {"x"})};
  std::iota(In.begin(), In.end(), 0);
  int64_t Count = 64;
  run({&InAddress, &OutAddress, &Count}, 512);
  for (int I = 0; I < 64; ++I)
    EXPECT_EQ(Out[I], (I + 6) % 64);
  std::string Ptx = ptx();
  EXPECT_HAS(Ptx, ".extern .shared .align 64 .b8 test_k_dynamic[]");
  EXPECT_HAS(Ptx, ".shared .align 8 .b8 test_k_fixed[512]");
  EXPECT_HAS(Ptx, "ld.global.nc");
  EXPECT_EQ(Ptx.find(".local"), std::string::npos);
}

TEST_F(KernelTest, OnlyOneWarpNeedShuffle) {
  Reducer Sum = {Operator::Add, ScalarType::F64};
  K.Threads = {64, 1, 1};
  K.Arguments = {input("in"), output("out")};
  K.Body = {doubles("x", 1), copyDouble({"x"}, {"in", 8 * Thread}),
            If{less(Thread, 32), {WarpReduce{Sum, {{"x"}}}}}, Barrier{},
            copyDouble({"out", 8 * Thread}, {"x"})};
  std::iota(In.begin(), In.end(), 0);
  run({&InAddress, &OutAddress});
  for (int I = 0; I < 64; ++I)
    EXPECT_EQ(Out[I], I < 32 ? 496 : I);
  EXPECT_HAS(ptx(52), ".version 6.0");
}

TEST_F(KernelTest, AnExtremumKeepsItsFirstPositionAndIgnoresNan) {
  Reducer Least = {Operator::Min, ScalarType::F64, ScalarType::I64};
  Accumulator Best = {{"best"}, Address{"best", 8}};
  K.Threads = {32, 1, 1};
  K.Arguments = {input("in"), output("out")};
  K.Body = {
      doubles("best", 2), Reset{Least, Best},
      Combine{
          Least, Best, {{"in", 16 * Thread}, Address{"in", 16 * Thread + 8}}},
      WarpReduce{Least, Best}, Copy{{"out", 16 * Thread}, {"best"}, 16, 8}};
  for (int64_t I = 0; I < 32; ++I) {
    In[2 * I] = I == 3 ? NAN : I % 10 == 7 ? -1 : 0;
    In[2 * I + 1] = std::bit_cast<double>(I);
  }
  run({&InAddress, &OutAddress});
  for (size_t I = 0; I < 32; ++I) {
    EXPECT_EQ(Out[2 * I], -1);
    EXPECT_EQ(std::bit_cast<int64_t>(Out[2 * I + 1]), 7);
  }
}

TEST_F(KernelTest, AtomicProductRetries) {
  K.Threads = {4, 1, 1};
  K.Arguments = {input("in"), output("out")};
  K.Body = {Combine{{Operator::Multiply, ScalarType::F64},
                    {{"out"}},
                    {{"in", 8 * Thread}},
                    /*Atomic=*/true}};
  std::iota(In.begin(), In.end(), 2);
  Out[0] = 0.5;
  run({&InAddress, &OutAddress});
  EXPECT_EQ(Out[0], 60);
  EXPECT_HAS(ptx(), "cas.b64");
}

TEST_F(KernelTest, MmaMultipliesFragments) {
  // Left is 8 by 4; Right, after it, is 4 by 8; Sum is 8 by 8.
  K.Threads = {32, 1, 1};
  K.Arguments = {input("in"), output("out")};
  K.Shared = {{"tile", Memory::Shared, 512, 16}};
  K.Body = {Copy{{"tile", 16 * Thread}, {"in", 16 * Thread}, 16, 8}, Barrier{},
            Mma{{ScalarType::F64, 8, 4},
                8,
                8,
                {"out", 16 * Thread},
                {{"tile", 0}, ScalarType::F64, 32, 8},
                {{"tile", 256}, ScalarType::F64, 8, 64}}};
  std::iota(In.begin(), In.end(), 1);
  std::iota(Out.begin(), Out.end(), 0);
  run({&InAddress, &OutAddress});
  for (int I = 0; I < 64; ++I) {
    double Expected = I;
    for (int Term = 0; Term < 4; ++Term)
      Expected += In[I / 8 * 4 + Term] * In[32 + Term * 8 + I % 8];
    EXPECT_EQ(Out[I], Expected);
  }
  EXPECT_HAS(ptx(), "mma.sync.aligned.m8n8k4.row.col.f64");
}

TEST_F(KernelTest, AsynchronousCopiesArePlainOnOldGpus) {
  K.Threads = {32, 1, 1};
  K.Arguments = {input("in"), output("out")};
  K.Shared = {{"tile", Memory::Shared, 512, 16}};
  K.Body = {Copy{{"tile", 16 * Thread},
                 {"in", 16 * Thread},
                 16,
                 16,
                 ScalarType::F64,
                 Copy::Mode::Async},
            AwaitCopies{}, Barrier{},
            copyDouble({"out", 8 * Thread}, {"tile", 8 * (63 - Thread)})};
  std::iota(In.begin(), In.end(), 0);
  run({&InAddress, &OutAddress});
  for (int I = 0; I < 32; ++I)
    EXPECT_EQ(Out[I], 63 - I);
  EXPECT_HAS(ptx(), "cp.async.cg.shared.global");
  EXPECT_EQ(ptx(52).find("cp.async"), std::string::npos);
}

TEST_F(KernelTest, ArgumentsPastTheLimitComeThroughOnePointer) {
  K.Arguments = {output("out"), {"big", Argument::Kind::Value, false, 4096, 8}};
  K.Body = {copyDouble({"out"}, {"big", 4088})};
  struct {
    double *Out;
    double Big[512];
  } Packed = {OutAddress, {}}, *Address = &Packed;
  Packed.Big[511] = 42;
  ASSERT_EQ(layOutArguments(K).Bytes, int64_t{sizeof Packed});
  run({&Address});
  EXPECT_EQ(Out[0], 42);
  EXPECT_EQ(ptx().find("test_k_param_1"), std::string::npos);
}

TEST_F(KernelTest, ADivergentBarrierTraps) {
  K.Threads = {32, 1, 1};
  K.Body = {If{less(Thread, 5), {Barrier{}}}};
  EXPECT_DEATH(run({}), "");
}

} // namespace
