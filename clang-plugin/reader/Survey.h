// Lists an iteration's accesses to shared memory, for the runtime to test; see
// accel/inspection.h.

#ifndef ACCEL_CLANG_PLUGIN_READER_SURVEY_H
#define ACCEL_CLANG_PLUGIN_READER_SURVEY_H

#include "emit/host/Descriptors.h"
#include "reader/Band.h"
#include "reader/Count.h"
#include "reader/Guards.h"

#include <map>

namespace accel::reader {

class Slice;

class Survey {
public:
  explicit Survey(Iteration &Loop) : Loop(Loop) {}

  /// Gives each iteration a copy of its scratch arrays, and lists what that
  /// takes. Returns whether the original code must make the last iteration.
  bool addScratch(const Cells &Memory);
  /// Lists loads, stores and rare paths. Puts a placeholder
  /// `accel.record(index, least, greatest)` at each value that must be scanned.
  /// Throws Unsupported if an address may be both private and shared.
  void addAccesses(bool MayCollapse);
  /// Finds the arrays that scanned subscripts only add integers to.
  void findHistograms();
  /// Lists what the entry function loads and stores in the loop's place.
  void addCells(const Cells &Memory);
  void addProvisos(const Count &Counted);

  /// Says that the host runs \p Early before the kernels. \p IsRelied says that
  /// even `independent` does not spare the loop its results.
  void noteSteering(const Slice &Early, bool IsRelied);
  /// Says that the host makes \p Load after them.
  void noteReplayed(const llvm::Value *Load);

  /// The constant accel_survey. The functions may be null.
  llvm::Constant *describe(Descriptors &Records, int64_t Flags,
                           int64_t Parameters, int64_t FirstArray,
                           llvm::Function *Scan, llvm::Function *Trace,
                           llvm::Function *Find) const;

  /// What a device moves as one piece.
  struct Array {
    std::string Name;
    /// In the entry function. It is null for all that one table leads to.
    llvm::Value *Base;
    /// Of every access, or else opaque.
    ScalarType Type;
  };
  std::vector<Array> Arrays;

  struct Site {
    llvm::Use *Pointer;
    size_t Access;
    /// Whether neighbouring iterations touch neither the same nor neighbouring
    /// bytes.
    bool IsScattered = false;
  };
  std::vector<Site> Sites;
  int64_t arrayOf(const Site &Made) const {
    return Accesses[Made.Access].array;
  }

  /// The stores of those, which kernels must make atomically.
  llvm::SmallVector<llvm::StoreInst *> Tallies;
  llvm::SmallVector<BandLoop, 2> Band;

  /// In the entry function: what the operands refer to.
  std::vector<llvm::Value *> Values;
  int64_t ScannedCount = 0;
  /// Whether an iteration that the loop never reaches would do no harm, given
  /// that its linear accesses are readable.
  bool IsTame = true;

private:
  class Lister;

  accel_operand operandFor(llvm::Value *OnHost);
  void addMoved(llvm::StringRef Name, llvm::Value *Address, int64_t Bytes,
                bool Writes);
  accel_access &add(llvm::StringRef Name, int64_t Flags);

  Iteration &Loop;
  std::vector<accel_limit> Limited;
  std::vector<accel_guard> Guarded;
  std::vector<accel_access> Accesses;
  std::vector<std::string> Names;
};

} // namespace accel::reader

#endif
