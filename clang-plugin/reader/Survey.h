// Builds the survey: the list of an iteration's accesses to shared memory, from
// which the runtime proves the loop parallel. See accel/inspection.h.
//
//   y[i] = x[col[i]];   =>   writes y + 8*k;  reads col + 4*k;
//                            reads x + 8*s, where s is scanned
//
// Each address is a linear form of the counters, plus at most one value that a
// scan finds from the data.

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

  /// Privatizes the scratch arrays, and lists the tests that this needs.
  /// Returns whether the original code must run the last iteration.
  bool addScratch(const Cells &Memory);
  /// Lists loads, stores and rare paths. Puts a placeholder
  /// `accel.record(index, least, greatest)` at each value that must be scanned.
  /// Throws Unsupported if an address may be both private and shared.
  void addAccesses(bool MayCollapse);
  /// Finds the histograms: arrays whose only accesses add integers at scanned
  /// subscripts. Those commute, and are made atomic.
  void findHistograms();
  /// Lists what the entry function loads and stores in the loop's place.
  void addCells(const Cells &Memory);
  void addProvisos(const Count &Counted);

  /// Records that the host runs \p Early before the kernels. \p IsRelied says
  /// that its result is needed even if the loop is `independent`.
  void noteSteering(const Slice &Early, bool IsRelied);
  /// Records that the host repeats \p Load after the kernels.
  void noteReplayed(const llvm::Value *Load);

  /// The constant accel_survey. The functions may be null.
  llvm::Constant *describe(Descriptors &Records, int64_t Flags,
                           int64_t Parameters, int64_t FirstArray,
                           llvm::Function *Scan, llvm::Function *Trace,
                           llvm::Function *Find) const;

  /// What a device moves as one piece.
  struct Array {
    std::string Name;
    /// In the entry function. Null for the memory that a table of pointers
    /// leads to.
    llvm::Value *Base;
    /// The type of all its accesses, or Opaque if they differ.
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

  /// The stores to histograms, which kernels must make atomically.
  llvm::SmallVector<llvm::StoreInst *> HistogramStores;
  llvm::SmallVector<BandLoop, 2> Band;

  /// The entry function's values that each accel_operand refers to.
  std::vector<llvm::Value *> Values;
  int64_t ScannedCount = 0;
  /// Whether an iteration that the loop never reaches is safe to run, given
  /// that its linear accesses are readable.
  bool IsSafeToOverrun = true;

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
