// Scalar promotion: keeps in registers the memory whose address is invariant.
//
//   for (i) s->sum += a[i] * s->k;   =>   sum = s->sum; k = s->k;
//                                         for (i) sum += a[i] * k;
//                                         s->sum = sum;
//
// Such a location is a cell: a local variable, a global, or a field. The entry
// function loads it. If the loop writes it, each iteration gets the old value
// as an input and passes the new one to accel.finish. This is legal if no other
// access reaches the same bytes, which the runtime tests.

#ifndef ACCEL_CLANG_PLUGIN_READER_CELLS_H
#define ACCEL_CLANG_PLUGIN_READER_CELLS_H

#include "reader/Pointers.h"

namespace accel::reader {

struct Cell {
  /// Its address and its value before the loop, in the entry function.
  llvm::Value *Address, *Initial;
  /// The input that its address is an offset from.
  unsigned Base;
  int64_t Offset, Bytes;
  /// The input that holds its value and, if it is written, the operand of
  /// accel.finish that holds the new one.
  unsigned In = 0;
  std::optional<unsigned> Out = std::nullopt;
  /// Whether every iteration accesses it, so that `independent` covers it.
  bool IsCertain = false;
  /// Whether the loop stores to it, even if the stored value is dead.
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
    /// Also what no opaque call can change, given `independent`.
    Vouched,
    /// Everything but the parts of a variable that may be privatized as a
    /// whole.
    Scalars,
    All
  };
  /// Makes cells and hoists invariants until there are no more.
  void promote(Scope Which);

  /// Under `independent`, privatizes each small `reduction` variable that is
  /// still in memory, and combines the copy into it at the iteration's end.
  void copyReductions();

  /// Replaces the addresses of globals, which kernels cannot name, with inputs.
  void passGlobals();

  /// Throws Unsupported if the item of a clause is still in memory, where
  /// `independent` would have iterations race on it.
  void finishItems();

  /// Stores \p New to \p Which, in the entry function.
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
