// Keeps released memory for the next run, which usually wants the same sizes.

#ifndef ACCEL_RUNTIME_SUPPORT_BUFFERPOOL_H
#define ACCEL_RUNTIME_SUPPORT_BUFFERPOOL_H

#include "support/Box.h"

#include <cstddef>
#include <map>
#include <vector>

namespace accel::runtime {

inline constexpr size_t BufferAlignment = 256;

/// Not thread-safe.
class BufferPool {
public:
  virtual ~BufferPool() = default;

  /// Returns 0 if there is no memory, even after emptying the pool.
  Address allocate(size_t Bytes);
  void release(Address Buffer);
  /// The buffer in use that holds this address; empty if there is none.
  Range bufferAt(Address Where) const;
  bool holds(Address Where) const { return !bufferAt(Where).empty(); }
  /// Empties the pool. Returns false if it was empty.
  bool giveBackIdle();

protected:
  /// Returns 0 if there is no memory.
  virtual Address obtain(size_t Bytes) = 0;
  virtual void giveBack(Address Buffer, size_t Bytes) = 0;

  /// The most idle bytes to keep. If it is 0, nothing is pooled and sizes are
  /// not rounded up.
  size_t IdleLimit = 0;

private:
  struct Idle {
    Address Buffer;
    size_t Bytes;
  };

  void shrinkTo(size_t Bytes);

  std::map<Address, size_t> InUse;
  /// Oldest first.
  std::vector<Idle> Idlers;
  size_t IdleBytes = 0;
};

/// Fills with a pattern that is a NaN in both precisions.
void poison(std::byte *Memory, size_t Bytes);

} // namespace accel::runtime

#endif
