// Keeps in registers the memory whose address no iteration changes.
//
// A cell may be a local variable, a global, or a field such as `grid->rows`.
// The entry function loads it. If the loop writes it, each iteration gets the
// old value as an input and gives the new one to accel.finish. The runtime
// tests that no other access reaches the same bytes.

#ifndef ACCEL_CLANG_PLUGIN_READER_CELLS_H
#define ACCEL_CLANG_PLUGIN_READER_CELLS_H

#include "reader/Pointers.h"

namespace accel::reader {

struct Cell {
  /// In the entry function.
  llvm::Value *Address, *Initial;
  /// The input that the address is counted from.
  unsigned Base;
  int64_t Offset, Bytes;
  /// The input that holds its value and, if it is written, its result.
  unsigned In = 0;
  std::optional<unsigned> Out = std::nullopt;
  /// Whether every iteration accesses it, and so the user's word covers it.
  bool IsCertain = false;
  /// Whether the loop stores to it, even if no result is left of that.
  bool IsWritten = false;
  const ClauseItem *Clause = nullptr;
};

class Cells {
public:
  explicit Cells(Iteration &Loop)
      : AreLoaded(Loop.Host.getTrue()), Loop(Loop) {}

  enum class Scope : uint8_t {
    /// Only what nothing else can reach.
    Unaliased,
    /// Also what `independent` says that no call changes.
    Vouched,
    /// All but the parts of a variable that may be scratch as a whole.
    Scalars,
    All
  };
  /// Makes cells and hoists invariants until there are no more.
  void promote(Scope Which);

  /// Under `independent`, gives each iteration a copy of each small variable of
  /// `reduction` that is still in memory, and combines that in the end.
  void copyReductions();

  /// Makes inputs of the addresses of globals, which kernels do not have.
  void passGlobals();

  /// Throws Unsupported if the item of a clause is still in memory, where
  /// `independent` would have iterations race on it.
  void finishItems();

  /// Has the entry function give \p Which a new value.
  void store(const Cell &Which, llvm::Value *New);

  /// The addresses of the private items of which each iteration has a copy.
  auto copiedVariables() const {
    return llvm::map_range(
        Copied, [this](unsigned Base) { return Loop.argument(Base); });
  }

  /// Whether another access could reach the bytes of \p Which.
  bool mayBeAliased(const Cell &Which) const;

  std::vector<Cell> All;
  /// In the entry function: whether every load could be made.
  llvm::Value *AreLoaded;

private:
  struct Access;
  struct PlacedItem {
    const ClauseItem *Of;
    unsigned Base;
    int64_t Offset, Bytes;
  };

  bool placeItems();
  bool settleUnchanged();
  bool promoteOnce(Scope Which, bool Waits);
  bool promote(llvm::Argument &Base, llvm::ArrayRef<Access> Overlapping,
               Scope Which, bool IsCertain);
  Cell &addCell(llvm::Argument &Base, int64_t Offset, llvm::Type *Held,
                bool IsWritten, bool IsCertain);
  llvm::Value *load(llvm::Value *Address, llvm::Type *Held, bool MayFault,
                    bool IsWritten);

  Iteration &Loop;
  std::vector<PlacedItem> Items;
  std::vector<unsigned> Copied;
};

/// Of a local or a global variable, which may be null.
std::optional<int64_t> sizeOf(const llvm::Value *Variable,
                              const llvm::DataLayout &Layout);

} // namespace accel::reader

#endif
