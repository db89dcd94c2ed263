// Removes dead statements, and computes last values.

#include "extract/outline/Prune.h"

#include "llvm/ADT/MapVector.h"

namespace accel::extract {

static void hideCoveredReads(std::vector<Access> &Accesses) {
  for (auto [Index, Read] : llvm::enumerate(Accesses)) {
    std::optional<isl::set> Covered;
    for (const Access &Write : llvm::ArrayRef(Accesses).take_front(Index))
      if (Read.Reads && Write.Writes && !Write.Reads && !Write.ComputesOffset &&
          &Write.object() == &Read.object() &&
          Write.Address.Poly == Read.Address.Poly && Write.Bytes == Read.Bytes)
        Covered = Covered ? Covered->unite(Write.Where) : Write.Where;
    if (Covered && Read.Where.is_subset(*Covered))
      Read.Reads = false;
  }
}

/// The value that the last to run of \p Writers stores.
static isl::pw_aff lastStored(RegionModel &Model,
                              llvm::ArrayRef<const ModelStatement *> Writers) {
  SymbolTable &Symbols = Model.Symbols;
  size_t Deepest = 0;
  for (const ModelStatement *Writer : Writers)
    Deepest = std::max(Deepest, Writer->Loops.size());
  // { [position, dimension, position, ..., value] }
  std::optional<isl::set> Timed;
  for (const ModelStatement *Writer : Writers) {
    std::vector<isl::pw_aff> Time;
    for (unsigned Index : Writer->Loops) {
      Time.push_back(Symbols.function(Model.Loops[Index].Order));
      Time.push_back(Symbols[Model.Loops[Index].Dimension].Function);
    }
    Time.push_back(Symbols.function(Writer->Order));
    Time.resize(2 * Deepest + 1, Symbols.function(0));
    const Access &Write = Writer->Contents.Accesses.front();
    Time.push_back(Symbols.function(*Write.Stored));
    isl::set Own = Symbols.forSomeInstance(image(Write.Where, Time));
    Timed = Timed ? Timed->unite(Own) : Own;
  }
  return least(coordinate(Timed->lexmax(), 2 * Deepest + 1));
}

static bool isDefinition(const SymbolTable &Symbols,
                         const ModelStatement &Stmt) {
  const std::vector<Access> &All = Stmt.Contents.Accesses;
  return All.size() == 1 && All[0].Stored && Symbols.isAffine(*All[0].Stored) &&
         !Symbols.isData(All[0].Where);
}

llvm::DenseSet<const Base *> basesRead(const RegionModel &Model) {
  llvm::DenseSet<const Base *> Read;
  for (const ModelStatement &Stmt : Model.Statements)
    for (const Access &Made : Stmt.Contents.Accesses)
      if (Made.Reads)
        Read.insert(&Made.object());
  return Read;
}

std::vector<LastValue> prune(RegionModel &Model) {
  for (ModelStatement &Stmt : Model.Statements)
    hideCoveredReads(Stmt.Contents.Accesses);
  llvm::DenseSet<const Base *> Read;
  auto IsDead = [&](const ModelStatement &Stmt) {
    return llvm::none_of(Stmt.Contents.Accesses, [&](const Access &Made) {
      return Made.Writes &&
             (Made.object().LiveOut || Read.contains(&Made.object()));
    });
  };
  do
    Read = basesRead(Model);
  while (std::erase_if(Model.Statements, IsDead) > 0);

  llvm::MapVector<Base *, std::vector<const ModelStatement *>> Writers;
  for (const ModelStatement &Stmt : Model.Statements)
    for (const Access &Made : Stmt.Contents.Accesses)
      if (Made.object().IsTracked && !Read.contains(&Made.object()))
        Writers[&Made.object()].push_back(&Stmt);
  Writers.remove_if([&](const auto &Entry) {
    return !llvm::all_of(Entry.second, [&](const ModelStatement *Writer) {
      return isDefinition(Model.Symbols, *Writer);
    });
  });
  std::vector<LastValue> Result;
  for (const auto &[Variable, Own] : Writers)
    Result.push_back({Variable, lastStored(Model, Own)});
  std::erase_if(Model.Statements, [&](const ModelStatement &Stmt) {
    return Writers.contains(&Stmt.Contents.Accesses.front().object());
  });
  return Result;
}

} // namespace accel::extract
