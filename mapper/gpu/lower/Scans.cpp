// A scan in two kernels: reduce, then scan. Each block has a run of adjacent
// iterations, the same in both.
//
//   first    totals[0] = total;  totals[block + 1] = the block's updates;
//   second   carry = totals[0] + ... + totals[block];
//            for (each tile of the block's run) {
//              own = the updates of this thread's chunk;
//              own = carry + those of the threads before;  carry += all;
//              the whole body for the chunk, with own as the total;
//            }
//            in the last block, total = carry;
//
// Each iteration thus sees the total that it would in the source. The second
// kernel reads the original only from totals[0], so the last block may write it
// while the others run.

#include "gpu/Registers.h"
#include "gpu/lower/Lower.h"

#include <fmt/core.h>

namespace accel::gpu {

using namespace plan;

namespace {
/// Where one running total is kept.
struct Running {
  Reducer How;
  Accumulator Original;
  /// A thread's value, and the block's at the start of the current tile.
  Accumulator Own, Carry;
  /// The buffers with an element for each thread, and for each block.
  std::string Threads, Blocks;

  Accumulator in(const std::string &Buffer, const Expr &Index) const {
    return {{Buffer, Index * bytesOf(How.Type)}};
  }
};

class ScanLowering {
public:
  ScanLowering(const KernelFacts &Facts, const Scan &Found);

  Block run(const KernelSite &Site) const;

private:
  Running place(const Scan::Total &Total);
  Block chunk(const std::vector<unsigned> &Statements) const;
  Block forEachTile(Block Body) const;
  Block acrossThreads(const Running &Total) const;
  Block reduce() const;
  Block scan() const;
  Launch launch(const KernelSite &Site, const char *Purpose, Block Body) const;

  const KernelFacts &Facts;
  const Scan &Found;
  const Dimension &Dim = Facts.Tree.Band.front();
  const Range Values = Facts.Here.range(Dim);
  const Team Members = Team::wholeBlock(Facts.Tune.BlockThreads);
  const int64_t TileSize = Members.Size * Facts.Tune.ScanChunk;
  const Expr ThisBlock = variable(BlockIndex[0]), Blocks = variable(BlockCount);
  /// The iterations of each block, and the first of the current tile.
  const Expr Share = variable("_share"), Origin = variable("_tile");

  AddressMap Addresses{Facts.Global};
  BufferTable Buffers{Facts.Suffix};
  std::vector<Running> Totals;
};
} // namespace

static StorageMap localsOf(const KernelFacts &Facts) {
  return sizeLocals(Facts.Here.at(bandOf(Facts.Tree)),
                    asSingleLoops(Facts.Tree.child()), Facts.Global);
}

ScanLowering::ScanLowering(const KernelFacts &Facts, const Scan &Found)
    : Facts(Facts), Found(Found) {
  for (auto [Array, Copy] : localsOf(Facts)) {
    Copy.Buffer =
        Buffers.declare(Facts.Model.Arrays[Array].Name, Memory::Private,
                        Copy.Buffer.Bytes, Copy.Buffer.Alignment);
    Addresses.Arrays[Array] = Copy;
  }
  for (const Scan::Total &Total : Found.Totals)
    Totals.push_back(place(Total));
}

Running ScanLowering::place(const Scan::Total &Total) {
  const Reference &Ref = lookUp(Facts.Model, Total.References.front());
  const Array &Source = Facts.Model.Arrays[Ref.Array];
  auto Declare = [&](Memory Space, const Expr &Count) {
    return Buffers.declare(Source.Name, Space, Count * Ref.Bytes, Ref.Bytes);
  };
  const std::vector<Expr> Zeros(Source.rank());
  const Storage Copy{Declare(Memory::Private, 1), -Ref.Offset, Zeros, Zeros,
                     Zeros};
  for (ReferenceId Id : Total.References)
    Addresses.Copies[Id] = Copy;
  const std::vector<Expr> Element =
      onlyElement(Facts.Here.footprint(Total.References));
  return {.How = Total.How,
          .Original = {Facts.Global.at(Ref.Array).address(Element, Ref.Offset)},
          .Own = {{Copy.Buffer.Name}},
          .Carry = {{Declare(Memory::Private, 1).Name}},
          .Threads = Declare(Memory::Shared, Members.Size).Name,
          .Blocks = Declare(Memory::Global, Blocks + 1).Name};
}

/// Runs \p Statements for this thread's iterations of the current tile.
Block ScanLowering::chunk(const std::vector<unsigned> &Statements) const {
  const Expr First = Origin + Members.Rank * Facts.Tune.ScanChunk;
  return loop(Dim.Name, First, min(First + Facts.Tune.ScanChunk, Values.End), 1,
              lowerSerially(Facts, Addresses, Facts.Here.at(Dim),
                            restricted(Facts.Tree.child(), Statements)),
              For::Hint::Optimize);
}

Block ScanLowering::forEachTile(Block Body) const {
  const Expr First = Values.Begin + ThisBlock * Share;
  return loop(Origin.name(), First, min(First + Share, Values.End), TileSize,
              std::move(Body));
}

/// Leaves in Total.Threads the inclusive scan of the threads' values, by Hillis
/// and Steele's doubling.
Block ScanLowering::acrossThreads(const Running &Total) const {
  Block Code;
  auto Publish = [&] {
    Code.emplace_back(Barrier{});
    append(Code,
           assign(Total.How, Total.in(Total.Threads, Members.Rank), Total.Own));
    Code.emplace_back(Barrier{});
  };
  Publish();
  for (int64_t Distance = 1; Distance < Members.Size; Distance *= 2) {
    const Accumulator Earlier =
        Total.in(Total.Threads, Members.Rank - Distance);
    append(Code, when(lessEqual(Distance, Members.Rank),
                      {Combine{Total.How, Total.Own, Earlier}}));
    Publish();
  }
  return Code;
}

Block ScanLowering::reduce() const {
  Block Code;
  for (const Running &Total : Totals)
    Code.emplace_back(Reset{Total.How, Total.Own});
  append(Code, forEachTile(chunk(Found.Slice)));
  for (const Running &Total : Totals) {
    append(Code, acrossThreads(Total));
    Block Last =
        assign(Total.How, Total.in(Total.Blocks, ThisBlock + 1), Total.Own);
    append(Last,
           when(equal(ThisBlock, 0),
                assign(Total.How, Total.in(Total.Blocks, 0), Total.Original)));
    append(Code, when(equal(Members.Rank, Members.Size - 1), std::move(Last)));
  }
  return Code;
}

Block ScanLowering::scan() const {
  const Expr Other = variable("_block");
  Block Code, Tile, Prefixes, End;
  for (const Running &Total : Totals) {
    const Reducer &How = Total.How;
    const Accumulator All = Total.in(Total.Threads, Members.Size - 1);
    Code.emplace_back(Reset{How, Total.Own});
    append(Code,
           loop(Other.name(), Members.Rank, ThisBlock + 1, Members.Size,
                {Combine{How, Total.Own, Total.in(Total.Blocks, Other)}}));
    append(Code, acrossThreads(Total));
    append(Code, assign(How, Total.Carry, All));

    Tile.emplace_back(Reset{How, Total.Own});
    append(Prefixes, acrossThreads(Total));
    append(Prefixes, assign(How, Total.Own, Total.Carry));
    append(Prefixes,
           when(less(0, Members.Rank),
                {Combine{How, Total.Own,
                         Total.in(Total.Threads, Members.Rank - 1)}}));
    Prefixes.emplace_back(Combine{How, Total.Carry, All});
    append(End, assign(How, Total.Original, Total.Carry));
  }
  append(Tile, chunk(Found.Slice));
  append(Tile, std::move(Prefixes));
  append(Tile, chunk(Facts.Tree.Statements));
  append(Code, forEachTile(std::move(Tile)));
  append(Code,
         when(equal(ThisBlock, Blocks - 1), onLeader(Members, std::move(End))));
  return Code;
}

Launch ScanLowering::launch(const KernelSite &Site, const char *Purpose,
                            Block Body) const {
  Kernel Built{.Summary =
                   fmt::format("{} in tiles of {}, on {} threads, which {}",
                               Dim.Spelling, TileSize, Members.Size, Purpose),
               .TileSizes = {TileSize},
               .Threads = {Members.Size, 1, 1},
               .Shared = Buffers.in(Memory::Shared),
               .Body = Buffers.allocations(Memory::Private)};
  append(Built.Body, std::move(Body));
  return {Site.addKernel(std::move(Built)), {Blocks, 1, 1}};
}

Block ScanLowering::run(const KernelSite &Site) const {
  // No more blocks than can be resident, since each adds up those before it.
  const Expr Most = ResidentThreads / Members.Size * variable(Workers);
  const Expr Tiles = max(ceilDiv(Values.size(), TileSize), 1);
  Block Code{Let{BlockCount, min(Tiles, Most)},
             Let{Share.name(), ceilDiv(Tiles, Blocks) * TileSize}};
  append(Code, Buffers.allocations(Memory::Global));
  Code.emplace_back(
      launch(Site, "add up each block's part of a scan", reduce()));
  Code.emplace_back(launch(Site, "scan from those totals", scan()));
  return when(less(Values.Begin, Values.End), std::move(Code));
}

bool canLowerScan(const KernelFacts &Facts, const Scan &Found) {
  // The totals outlive the kernels. What else the slice writes must not.
  std::set<unsigned> Scanned;
  for (const Scan::Total &Total : Found.Totals)
    Scanned.insert(lookUp(Facts.Model, Total.References.front()).Array);
  for (const Access *Use : Facts.Uses.of(Found.Slice))
    if (const unsigned Array = Use->Ref->Array;
        Use->Ref->Writes && Facts.isGlobal(Array) != Scanned.contains(Array))
      return false;
  return all_of(localsOf(Facts), [&](const auto &Local) {
    return lessEqual(Local.second.Buffer.Bytes, Facts.Tune.MaxStackBytes).is(1);
  });
}

Block lowerScan(const KernelSite &Site, const KernelFacts &Facts,
                const Scan &Found) {
  return ScanLowering(Facts, Found).run(Site);
}

} // namespace accel::gpu
