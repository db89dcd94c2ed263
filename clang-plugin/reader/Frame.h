// The record through which kernels and scans get an iteration's inputs.

#ifndef ACCEL_CLANG_PLUGIN_READER_FRAME_H
#define ACCEL_CLANG_PLUGIN_READER_FRAME_H

#include "llvm/ADT/MapVector.h"
#include "llvm/IR/IRBuilder.h"

namespace accel::reader {

class Frame {
public:
  /// It starts with a word for each of \p Arrays, which the runtime sets; see
  /// accel_inspection.
  explicit Frame(size_t Arrays) : Bytes(8 * int64_t(Arrays)) {}

  /// Loads from the frame at \p Start the entry function's value \p OnHost,
  /// giving it a slot if it has none.
  llvm::Value *load(llvm::IRBuilderBase &B, llvm::Value *Start,
                    llvm::Value *OnHost) {
    auto [Slot, IsNew] = Offsets.try_emplace(OnHost, Bytes);
    const llvm::DataLayout &Layout = B.GetInsertBlock()->getDataLayout();
    if (IsNew)
      Bytes +=
          int64_t(llvm::alignTo(Layout.getTypeStoreSize(OnHost->getType()), 8));
    return B.CreateAlignedLoad(OnHost->getType(),
                               B.CreatePtrAdd(Start, B.getInt64(Slot->second)),
                               llvm::Align(8));
  }

  /// Stores every slot's value, in the entry function.
  void fill(llvm::IRBuilderBase &B, llvm::Value *Start) const {
    for (auto [OnHost, Offset] : Offsets)
      B.CreateAlignedStore(OnHost, B.CreatePtrAdd(Start, B.getInt64(Offset)),
                           llvm::Align(8));
  }

  int64_t bytes() const { return std::max<int64_t>(Bytes, 8); }

private:
  int64_t Bytes;
  llvm::MapVector<llvm::Value *, int64_t> Offsets;
};

} // namespace accel::reader

#endif
