// Computes the final values of the cells that a loop writes, though its
// iterations run in any order.
//
//   if (c[i]) x = f(i);   =>   k = max(i : c[i]);  x = f(k);
//
// Kernels only ever reduce. A cell that is not itself a reduction takes its
// value from one iteration: the last that replaces it, or the one that holds a
// minimum. Kernels reduce that iteration's number, and the host then replays
// the slice of it that computes the value. The runtime tests that the loop does
// not write what that slice reads.

#ifndef ACCEL_CLANG_PLUGIN_READER_RESULTS_H
#define ACCEL_CLANG_PLUGIN_READER_RESULTS_H

#include "accel/mapper/Plan.h"
#include "reader/Cells.h"
#include "reader/Chains.h"

#include <deque>

namespace accel::reader {

struct Accumulator {
  std::string Name;
  plan::Reducer How;
  /// Addresses in the entry function. Position, which may be null, holds the
  /// number of the last iteration to have changed the value, or -1.
  llvm::Value *Slot, *Position = nullptr;
  /// The operand of accel.finish with the iteration's result. If In is set,
  /// that input gets the running value, and the result includes it; otherwise
  /// the two are combined.
  unsigned Out;
  std::optional<unsigned> In = std::nullopt;
  /// Whether only the last iteration of a run contributes.
  bool TakesLast = false;
};

class Results {
public:
  /// Throws Unsupported if a cell keeps the iterations in order.
  Results(Iteration &Loop, Cells &Memory);

  /// Adds an accumulator, which need not belong to a cell.
  Accumulator &add(llvm::StringRef Name, plan::Reducer How,
                   llvm::Value *Initial, unsigned Out);

  /// Stores the final values in the entry function, if \p Any iteration has
  /// run.
  void writeBack(llvm::Value *Any);

  std::deque<Accumulator> Accumulators;
  /// The reads of shared memory that the host makes after the kernels.
  llvm::SmallPtrSet<const llvm::Value *, 4> Replayed;

private:
  struct Final {
    const Cell *Of;
    const Accumulator *From;
    /// If it is not null, the accumulator names the iteration to replay.
    llvm::Function *Replay = nullptr;
  };

  void dropUnread();
  bool reduce(const Cell &Which, const Chain &Steps, bool Leads);
  void takeLast(const Cell &Which);
  void replay(const Cell &Which, const Chain &Steps, const Accumulator &Winner);
  [[noreturn]] void refuse(const Cell &Which) const;
  const std::string &nameOf(const Cell &Which) const;

  Iteration &Loop;
  Cells &Memory;
  std::vector<Final> Finals;
};

} // namespace accel::reader

#endif
