// The files of --accel-report and --accel-save-temps.

#include "emit/report/Report.h"
#include "accel/mapper/Names.h"
#include "accel/mapper/PlanVisitor.h"
#include "accel/mapper/Text.h"
#include "emit/report/Diagnostics.h"

#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace accel {

static constexpr int ReportVersion = 1;

/// Null if \p Text is empty. Source files need not be in UTF-8, but JSON must.
static json::Value text(const std::string &Text) {
  if (Text.empty())
    return nullptr;
  return json::isUTF8(Text) ? Text : json::fixUTF8(Text);
}

/// A number if it is known, and otherwise the formula.
static json::Value size(const Expr &Bytes) {
  if (std::optional<int64_t> Known = Bytes.constant())
    return *Known;
  return Bytes.str();
}

template <typename Range, typename Describe>
static json::Array list(const Range &Items, Describe ToJson) {
  return json::Array(map_range(Items, ToJson));
}

template <typename Enum>
static StringRef nameOf(Enum Value, ArrayRef<StringRef> Names) {
  return Names[static_cast<size_t>(Value)];
}

static json::Value reportPlacement(const plan::Placement &Placed) {
  return json::Object{{"array", text(Placed.Array)},
                      {"memory", nameOf(Placed.Space)},
                      {"reason", text(Placed.Reason)}};
}

static json::Value reportArgument(const plan::Argument &Formal) {
  return json::Object{
      {"name", Formal.Name},
      {"passed", nameOf(Formal.Passed, {"integer", "pointer", "value"})},
      {"written", Formal.Written}};
}

static json::Value reportBuffer(const plan::Buffer &Buffer) {
  return json::Object{{"name", Buffer.Name}, {"bytes", size(Buffer.Bytes)}};
}

static json::Value reportKernel(const plan::Kernel &Kernel) {
  Expr Shared;
  for (const plan::Buffer &Buffer : Kernel.Shared)
    Shared = Shared + Buffer.Bytes;
  return json::Object{{"name", Kernel.Name},
                      {"line", Kernel.Where.Line},
                      {"summary", text(Kernel.Summary)},
                      {"tile_sizes", json::Array(Kernel.TileSizes)},
                      {"threads", json::Array(Kernel.Threads)},
                      {"index_bits", Kernel.IndexBits},
                      {"shared_bytes", size(Shared)},
                      {"shared", list(Kernel.Shared, reportBuffer)},
                      {"arguments", list(Kernel.Arguments, reportArgument)},
                      {"placements", list(Kernel.Placements, reportPlacement)}};
}

/// The kernels that \p Host launches, in order. A branch with launches on both
/// sides becomes a `one_of`.
static json::Array reportLaunches(const plan::Block &Host,
                                  ArrayRef<plan::Kernel> Kernels) {
  json::Array Steps;
  for (const plan::Node &Node : Host) {
    if (const auto *Launch = std::get_if<plan::Launch>(&Node))
      Steps.push_back(Kernels[Launch->Kernel].Name);
    if (const auto *Loop = std::get_if<plan::For>(&Node))
      append_range(Steps, reportLaunches(Loop->Body, Kernels));
    if (const auto *Options = std::get_if<plan::Choice>(&Node))
      append_range(Steps, reportLaunches(byPreference(*Options), Kernels));
    const auto *Branch = std::get_if<plan::If>(&Node);
    if (!Branch)
      continue;
    json::Array Then = reportLaunches(Branch->Then, Kernels);
    json::Array Else = reportLaunches(Branch->Else, Kernels);
    if (Then.empty() || Else.empty()) {
      append_range(Steps, Then.empty() ? Else : Then);
      continue;
    }
    json::Array Choices;
    Choices.push_back(std::move(Then));
    // A chain of `else if` is one choice.
    if (json::Object *Rest = Else.front().getAsObject();
        Rest && Else.size() == 1)
      append_range(Choices, *Rest->getArray("one_of"));
    else
      Choices.push_back(std::move(Else));
    Steps.push_back(json::Object{{"one_of", std::move(Choices)}});
  }
  return Steps;
}

static json::Value reportProgram(const CompiledProgram &Program) {
  const plan::Program &Planned = *Program.Plan;
  return json::Object{
      {"device", nameOf(Program.Kind, {"cpu", "emu", "cuda"})},
      {"target", Program.Name},
      {"shared_budget", Planned.Machine.SharedBytes},
      {"constants", list(Planned.Constants, reportBuffer)},
      {"kernels", list(Planned.Kernels, reportKernel)},
      {"launches", reportLaunches(Planned.Host, Planned.Kernels)}};
}

static json::Value reportTest(const plan::Test &Test) {
  return json::Object{{"holds", Test.Holds.str()},
                      {"failure", text(Test.Failure)},
                      {"if_clause", Test.IsIfClause}};
}

static json::Value reportParameter(const Parameter &Param) {
  return json::Object{{"name", Param.Name}, {"spelling", text(Param.Spelling)}};
}

static json::Value reportRemark(const plan::Remark &Remark) {
  return json::Object{
      {"kind", nameOf(Remark.Severity,
                      {"passed", "missed", "warning", "missed", "warning"})},
      {"line", Remark.Where.Line},
      {"text", text(Remark.Text)}};
}

json::Value reportRegion(const Region &Input, const CompiledRegion &Compiled,
                         Rung Taken, const Function &Parent) {
  plan::Entry Entry;
  if (Compiled.Refusal.empty())
    Entry = Compiled.Mapped.OnEntry;
  auto ReportTransfer = [&](const plan::Transfer &Transfer) -> json::Value {
    const Array &Moved = Input.Arrays[Transfer.Array];
    return json::Object{{"name", Moved.Name},
                        {"spelling", text(Moved.Spelling)},
                        {"by_value", Transfer.ByValue},
                        {"live_in", !Transfer.LiveIn.Present.is(0)},
                        {"written", !Transfer.Written.Present.is(0)}};
  };
  json::Array Cheaper;
  for (const plan::Remark &Said : remarksOn(Input, Compiled))
    if (Said.Severity == plan::Remark::Kind::CheaperStrategy)
      Cheaper.push_back(text(Said.Text));
  return json::Object{
      {"file", text(Input.Where.File)},
      {"line", Input.Where.Line},
      {"last_line", Input.LastLine},
      {"function", text(demangle(Parent.getName()))},
      {"rung", nameOf(Taken, {"affine", "inspected", "asserted", "host control",
                              "none"})},
      {"serial", Compiled.Refusal.empty() && Compiled.Mapped.IsSerial},
      {"work", size(Entry.Work)},
      {"refusal", text(Compiled.Refusal)},
      {"gpu_refusal", text(Compiled.GpuRefusal)},
      {"cheaper_strategies", std::move(Cheaper)},
      {"parameters", list(Input.Parameters, reportParameter)},
      {"arrays", list(Entry.Transfers, ReportTransfer)},
      {"tests", list(Entry.Tests, reportTest)},
      {"remarks", list(remarksOn(Input, Compiled), reportRemark)},
      {"programs", list(Compiled.Programs, reportProgram)}};
}

static Error writeFile(const Twine &Path, StringRef Contents) {
  return writeToOutput(Path.str(), [&](raw_ostream &Stream) {
    Stream << Contents;
    return Error::success();
  });
}

Error writeReport(StringRef Path, StringRef Source, json::Array Regions) {
  SmallString<128> File = Path, Directory;
  if (std::error_code Code = sys::fs::current_path(Directory))
    return errorCodeToError(Code);
  if (sys::fs::is_directory(Path)) {
    // Sources in different directories may have the same name.
    auto Hash =
        static_cast<uint32_t>(xxh3_64bits((Directory + "/" + Source).str()));
    sys::path::append(
        File, formatv("{0}.{1:x-8}.json", sys::path::filename(Source), Hash));
  }
  json::Value Report = json::Object{{"version", ReportVersion},
                                    {"source", text(Source.str())},
                                    {"directory", text(Directory.str().str())},
                                    {"regions", std::move(Regions)}};
  return writeFile(File, formatv("{0:2}\n", Report).str());
}

Error saveTemps(StringRef Directory, StringRef Stem, const Region &Input,
                const CompiledRegion &Compiled) {
  std::vector<std::pair<std::string, std::string>> Files = {
      {"region", printRegion(Input)},
      {"schedule", Compiled.Mapped.Schedule},
      {"plan", printPlan(Input, Compiled.Mapped)}};
  for (const CompiledProgram &Program : Compiled.Programs) {
    Files.emplace_back(Program.Name + ".ll", Program.IR);
    Files.emplace_back(Program.Name + ".ptx", Program.Ptx);
    Files.emplace_back(Program.Name + ".s", Program.Code.Assembly);
  }
  if (std::error_code Code = sys::fs::create_directories(Directory))
    return createFileError(Directory, Code);
  for (const auto &[Extension, Contents] : Files)
    if (!Contents.empty())
      if (Error Failed =
              writeFile(Directory + "/" + Stem + "." + Extension, Contents))
        return Failed;
  return Error::success();
}

} // namespace accel
