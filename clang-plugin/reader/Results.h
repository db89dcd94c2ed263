// Gets the final values of the cells that a loop writes from iterations that
// run in any order.
//
// Kernels only ever reduce. A cell that is not itself a reduction takes its
// value from one iteration: the last that replaces it, or the one that holds a
// minimum. Kernels reduce that iteration's number, and the host then replays
// the little of it that computes the value.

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
  /// In the entry function. The position is the number of the iteration that
  /// has changed the value last, or -1; it may be null.
  llvm::Value *Slot, *Position = nullptr;
  /// The iteration's result, and the input through which that already holds the
  /// value so far. Without one, the two are to be combined.
  unsigned Out;
  std::optional<unsigned> In = std::nullopt;
  /// Whether only a run's last iteration has a say.
  bool TakesLast = false;
};

class Results {
public:
  /// Throws Unsupported if a cell keeps the iterations in order.
  Results(Iteration &Loop, Cells &Memory);

  /// Adds one that no cell stands for.
  Accumulator &add(llvm::StringRef Name, plan::Reducer How,
                   llvm::Value *Initial, unsigned Out);

  /// Has the entry function store the final values, if \p Any iteration has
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
