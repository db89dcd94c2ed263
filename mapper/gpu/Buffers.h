// A kernel's symbol table: the buffers that the mapper adds to it.

#ifndef ACCEL_MAPPER_GPU_BUFFERS_H
#define ACCEL_MAPPER_GPU_BUFFERS_H

#include "ir/Builder.h"

namespace accel::gpu {

class BufferTable {
public:
  /// \p Suffix ends the names of global and constant buffers, which share a
  /// namespace with those of other kernels.
  explicit BufferTable(std::string Suffix = {}) : Suffix(std::move(Suffix)) {}

  /// Adds a buffer under a new name that is made from \p Stem.
  plan::Buffer declare(const std::string &Stem, Memory Space, const Expr &Bytes,
                       int64_t Alignment);
  /// A buffer that is not in the table is one of the region's, and global.
  Memory spaceOf(const std::string &Name) const;
  std::vector<plan::Buffer> in(Memory Space) const;
  /// An Allocate for each of those.
  plan::Block allocations(Memory Space) const;

  /// The shared tiles that no thread writes, and that have room for every
  /// address of a block's tile. They may be read where no statement would.
  NameSet Speculatable;
  /// The shared tiles with room for two strips, and the bytes of one.
  std::map<std::string, int64_t> DoubleBuffered;

private:
  std::string Suffix;
  std::map<std::string, Memory> Spaces;
  std::vector<plan::Buffer> Declared;
};

} // namespace accel::gpu

#endif
