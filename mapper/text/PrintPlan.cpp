// Writes a plan as text, for people and for FileCheck.

#include "accel/mapper/Names.h"
#include "accel/mapper/Text.h"
#include "text/Scanner.h"

#include <fmt/core.h>

#include <sstream>

namespace accel {

using namespace plan;

static std::string show(const Expr &Value) { return Value.str(); }

static std::string show(const Address &At) {
  return fmt::format("{}[{}]", At.Buffer, show(At.Offset));
}

static std::string show(const Accumulator &Running) {
  return show(Running.Value) +
         (Running.Position ? " at " + show(*Running.Position) : "");
}

static std::string show(const Reducer &How) {
  return nameOf(How.Op) + " " + nameOf(How.Type);
}

static std::string show(const Buffer &Storage) {
  return fmt::format("{} {}[{}] align {}", nameOf(Storage.Space), Storage.Name,
                     show(Storage.Bytes), Storage.Alignment);
}

static std::string show(const Argument &Passed) {
  if (Passed.Passed == Argument::Kind::Integer)
    return "int " + Passed.Name;
  if (Passed.Passed == Argument::Kind::Value)
    return "value " + Passed.Name;
  return (Passed.Written ? "ptr " : "const ptr ") + Passed.Name;
}

static std::string join(const auto &List) {
  std::string Text;
  for (const auto &Element : List)
    Text += (Text.empty() ? "" : ", ") + show(Element);
  return Text;
}

static std::string show(const Box &Bytes) {
  std::string Text =
      fmt::format("{} bytes at {}", show(Bytes.Bytes), show(Bytes.Offset));
  if (!Bytes.Counts.empty())
    Text += " times (" + join(Bytes.Counts) + ")";
  return Bytes.Present.is(1) ? Text : Text + " if " + show(Bytes.Present);
}

namespace {
class Printer {
public:
  void print(const Region &Input, const Plan &Output);
  void print(const Program &P);
  void print(const Region &Input, const Entry &OnEntry);
  std::string Text;

private:
  template <typename... Types>
  void line(fmt::format_string<Types...> Pattern, Types &&...Values) {
    Text += std::string(2 * Depth, ' ') +
            fmt::format(Pattern, std::forward<Types>(Values)...) + '\n';
  }

  void print(const Block &Nodes) {
    ++Depth;
    for (const Node &Next : Nodes)
      std::visit([&](const auto &Typed) { print(Typed); }, Next);
    --Depth;
  }
  void print(const For &Loop) {
    static constexpr const char *Hints[] = {"", " optimize", " unroll",
                                            " reorder"};
    line("for {} from {} below {}{}{}", Loop.Variable, show(Loop.Begin),
         show(Loop.End), Loop.Step.is(1) ? "" : " step " + show(Loop.Step),
         Hints[static_cast<int>(Loop.How)]);
    print(Loop.Body);
  }
  void print(const Lanes &Loop) {
    line("lanes {} below {}", Loop.Variable, Loop.Width);
    print(Loop.Body);
  }
  void print(const If &Branch) {
    line("if {}", show(Branch.Condition));
    print(Branch.Then);
    if (!Branch.Else.empty())
      line("else");
    print(Branch.Else);
  }
  void print(const Choice &Options) {
    line("choose{}", Options.SameOrder ? " same-order" : "");
    ++Depth;
    for (const Candidate &Option : Options.Candidates) {
      line("candidate legal {} preferred {}{}", show(Option.Legal),
           show(Option.Preferred), Option.IsRival ? " rival" : "");
      print(Option.Body);
    }
    --Depth;
  }
  void print(const Let &L) { line("let {} = {}", L.Variable, show(L.Value)); }
  void print(const Allocate &A) { line("allocate {}", show(A.Storage)); }
  void print(const Call &C) {
    line("call {}({}{}{})", C.Statement, join(C.Operands),
         C.Operands.empty() ? "" : "; ", join(C.References));
  }
  void print(const Copy &C) {
    static constexpr const char *Modes[] = {"", " async"};
    line("copy{} {} bytes {} <- {}", Modes[static_cast<int>(C.How)], C.Bytes,
         show(C.To), show(C.From));
  }
  void print(const AwaitCopies &) { line("await-copies"); }
  void print(const Prefetch &P) { line("prefetch {}", show(P.Line)); }
  void print(const Barrier &) { line("barrier"); }
  void print(const Reset &R) { line("reset {} {}", show(R.How), show(R.To)); }
  void print(const Combine &C) {
    line("combine{}{} {} {} <- {}", C.Atomic ? " atomic" : "",
         C.IntoOriginal ? " original" : "", show(C.How), show(C.To),
         show(C.From));
  }
  void print(const WarpReduce &W) {
    line("warp-reduce {} {}", show(W.How), show(W.Own));
  }
  void print(const Mma &M) {
    auto Factor = [&](const Matrix &Of) {
      return fmt::format("{} {} strides ({}, {})", nameOf(Of.Type),
                         show(Of.First), Of.LineStride, Of.DepthStride);
    };
    line("mma {}x{} by m{}n8k{} {} += {} * {}", M.Rows, M.Columns,
         M.Instruction.Rows, M.Instruction.Depth, show(M.Sum), Factor(M.Left),
         Factor(M.Right));
  }
  void print(const Launch &L) {
    line("launch {} grid ({})", Current->Kernels[L.Kernel].Name, join(L.Grid));
  }

  void print(const Kernel &K);
  void print(const Array &Accessed, const Transfer &T);

  const Program *Current = nullptr;
  unsigned Depth = 0;
};
} // namespace

void Printer::print(const Kernel &K) {
  line("kernel {}({})", K.Name, join(K.Arguments));
  line("  summary {}", K.Summary);
  line("  threads ({}) tile ({}) index i{}", join(K.Threads), join(K.TileSizes),
       K.IndexBits);
  for (const Placement &P : K.Placements)
    line("  place {}: {}, {}", P.Array, nameOf(P.Space), P.Reason);
  for (const Buffer &Storage : K.Shared)
    line("  {}", show(Storage));
  print(K.Body);
}

void Printer::print(const Program &P) {
  Current = &P;
  line("target {}", P.Machine.Name);
  ++Depth;
  for (const Buffer &Storage : P.Constants)
    line("{}", show(Storage));
  for (const Kernel &K : P.Kernels)
    print(K);
  line("host");
  print(P.Host);
  --Depth;
}

void Printer::print(const Array &Accessed, const Transfer &T) {
  line("transfer {}{}", Accessed.Name, T.ByValue ? " by value" : "");
  for (auto [Name, Bytes] : {std::pair("touched", &T.Touched),
                             {"live-in", &T.LiveIn},
                             {"written", &T.Written}})
    if (!Bytes->Present.is(0))
      line("  {} {}", Name, show(*Bytes));
  if (!T.Written.Present.is(0))
    line("  writes-all {}", show(T.WritesAll));
  line("  readable {}", show(T.Readable));
}

void Printer::print(const Region &Input, const Entry &OnEntry) {
  line("entry");
  ++Depth;
  for (size_t I = 0; I < OnEntry.Guards.size(); ++I)
    if (!OnEntry.Guards[I].is(1))
      line("guard {} if {}", Input.Parameters[I].Name, show(OnEntry.Guards[I]));
  for (const Test &T : OnEntry.Tests)
    line("test {} else {}", show(T.Holds), text::quote(T.Failure));
  for (const Transfer &T : OnEntry.Transfers)
    print(Input.Arrays[T.Array], T);
  for (const FinalStore &F : OnEntry.FinalStores)
    line("final {} = {} if {}", F.Address, show(F.Value), show(F.When));
  line("work {}", show(OnEntry.Work));
  line("span {}", show(OnEntry.Span));
  if (OnEntry.GpuSpan != OnEntry.Span)
    line("gpu-span {}", show(OnEntry.GpuSpan));
  line("launches {}", show(OnEntry.Launches));
  --Depth;
}

void Printer::print(const Region &Input, const Plan &Output) {
  static constexpr const char *Severities[] = {
      "passed", "missed", "warning", "cheaper strategy", "internal error"};
  for (const Remark &R : Output.Remarks)
    line("{} at line {}: {}", Severities[static_cast<int>(R.Severity)],
         R.Where.Line, R.Text);
  if (!Output.Refusal.empty())
    return line("refused: {}", Output.Refusal);
  line("schedule");
  std::istringstream Rows(Output.Schedule);
  for (std::string Row; std::getline(Rows, Row);)
    line("  {}", Row);
  print(Input, Output.OnEntry);
  for (const Program &P : Output.Programs)
    print(P);
}

std::string printProgram(const Program &Built) {
  Printer Out;
  Out.print(Built);
  return Out.Text;
}

std::string printEntry(const Region &Input, const Entry &OnEntry) {
  Printer Out;
  Out.print(Input, OnEntry);
  return Out.Text;
}

std::string printPlan(const Region &Input, const Plan &Output) {
  Printer Out;
  Out.print(Input, Output);
  return Out.Text;
}

} // namespace accel
