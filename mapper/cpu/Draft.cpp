// A CPU kernel under construction: its names, buffers and explanations.

#include "cpu/Draft.h"

#include <algorithm>
#include <utility>

namespace accel::cpu {

Draft::Draft(const KernelSite &Site)
    : Facts{Site.Here.region(), Site.Output.Machine,
            Profile(Site.Here, Site.Tree)},
      Site(Site) {}

std::string Draft::fresh(const std::string &Stem) {
  return "_" + Stem + std::to_string(Site.Output.Kernels.size()) + "_" +
         std::to_string(Named++);
}

Expr Draft::define(plan::Block &Code, const std::string &Stem,
                   const Expr &Value) {
  if (Value.constant())
    return Value;
  std::string Name = fresh(Stem);
  Code.emplace_back(plan::Let{Name, Value});
  return variable(Name);
}

std::string Draft::addWorkerBuffer(const std::string &Stem, const Expr &Bytes) {
  if (Bytes.constant().value_or(0) > MostWorkerBytes)
    throw Unmappable{"each worker would need over 1 GB of scratch memory"};
  return Built.Shared
      .emplace_back(plan::Buffer{fresh(Stem), Memory::Shared, Bytes, CacheLine})
      .Name;
}

std::string Draft::addCopies(const std::string &Stem, const Expr &Each,
                             const Slot &Own) {
  const int64_t Points = Own.Count * Own.Width;
  if (Points > 1 && !Each.constant())
    BundledBytes = BundledBytes + Each * Points;
  return addWorkerBuffer(Stem, Each * Points);
}

void Draft::placeLocals(const Scope &Here, const Nest &Tree, const Slot &Own,
                        StorageMap &Placed, plan::Block &Code) {
  for (unsigned Local : localsSpanning(Model, Tree, Placed)) {
    Storage &Home = Placed[Local] =
        storageFor(Here, referencesOf(Model, Tree.Statements, Local),
                   fresh("local"), Memory::Private);
    const Expr Each = Home.Buffer.Bytes, All = Each * Own.Count;
    if (lessEqual(All * Own.Width, MostPrivateBytes).is(1)) {
      Home.Offset = Own.Index * Each;
      Home.Buffer.Bytes = All;
      Code.emplace_back(plan::Allocate{Home.Buffer});
      explain(Local, Memory::Private, "each iteration has its own copy");
    } else {
      Home.Offset = (Own.Index * Own.Width + Own.Lane) * Each;
      Home.Buffer = {addCopies("local", Each, Own), Memory::Shared};
      explain(Local, Memory::Shared, "each worker has its own copy");
    }
  }
}

std::optional<Storage> Draft::roomToGather(const Scope &Point, ReferenceId Id,
                                           const Slot &Own) {
  const Reference &Ref = lookUp(Model, Id);
  Storage Copy = storageFor(Point, {Id}, fresh("gathered"), Memory::Private);
  const Expr Elements = volume(Copy.Sizes);
  // The lanes of a private buffer are interleaved when it is widened.
  const Expr Bytes = Elements * Own.Count * Ref.Bytes;
  const bool IsSmall = lessEqual(Bytes * Own.Width, MostPrivateBytes).is(1);
  // Of a larger box, only one row is sure to be small beside the array.
  if (!IsSmall && (!mayStage(*this, Id, Memory::Shared) ||
                   Copy.Sizes.size() < 2 || Elements != Copy.Sizes.back()))
    return std::nullopt;
  Copy.Buffer.Bytes = Bytes;
  Copy.Offset = Own.Index * Ref.Bytes;
  Expr Stride = Own.Count * Ref.Bytes;
  if (!IsSmall) {
    Copy.Buffer = {addCopies("gathered", Elements * Ref.Bytes, Own),
                   Memory::Shared};
    Copy.Offset = (Own.Index * Own.Width + Own.Lane) * Ref.Bytes;
    Stride = Stride * Own.Width;
  }
  for (size_t D = Copy.Sizes.size(); D-- > 0;) {
    Copy.Strides[D] = Copy.Sizes[D].is(1) ? 0 : Stride;
    Stride = Stride * Copy.Sizes[D];
  }
  explain(Ref.Array, Copy.Buffer.Space,
          "gathered once, and reused by each lane");
  return Copy;
}

void Draft::explain(unsigned Array, Memory Space, const std::string &Reason) {
  const std::string &Name = Model.Arrays[Array].Spelling;
  if (std::ranges::none_of(Built.Placements, [&](const plan::Placement &Each) {
        return Each.Array == Name && Each.Space == Space;
      }))
    Built.Placements.push_back({Name, Space, Reason});
}

plan::Launch Draft::finish(plan::Block Body, std::string Summary,
                           const Expr &Tasks, const Expr &Work,
                           std::vector<int64_t> TileSizes) {
  for (ReferenceId Id : referencesOf(Model, Site.Tree.Statements))
    if (unsigned Array = lookUp(Model, Id).Array;
        std::ranges::count(Built.Placements, Model.Arrays[Array].Spelling,
                           &plan::Placement::Array) == 0)
      explain(Array, Memory::Global,
              isPassedByValue(Model, Array) ? "only read, so passed by value"
                                            : "used in place");
  Built.Body = std::move(Body);
  Built.Summary = std::move(Summary);
  Built.TileSizes = std::move(TileSizes);
  return {Site.addKernel(std::exchange(Built, {})), {Tasks, 1, 1}, Work};
}

std::string describe(const Shape &Bundle) {
  std::string Text;
  if (Bundle.Lane)
    Text = ", " + Bundle.Lane->Spelling + " in " +
           (Bundle.Vectors > 1 ? std::to_string(Bundle.Vectors) + "×" : "") +
           std::to_string(Bundle.Width) + " lanes";
  if (Bundle.Jam)
    Text += ", " + Bundle.Jam->Spelling + " unrolled by " +
            std::to_string(Bundle.Rows);
  return Text;
}

Expr workOf(const Scope &Here, const Shape &Bundle) {
  return Here.work() / std::max<int64_t>(Bundle.Width / 2, 1);
}

} // namespace accel::cpu
