// A kernel's symbol table.

#include "gpu/Buffers.h"

#include "accel/mapper/Names.h"

namespace accel::gpu {

plan::Buffer BufferTable::declare(const std::string &Stem, Memory Space,
                                  const Expr &Bytes, int64_t Alignment) {
  const std::string Number = "_" + std::to_string(Declared.size());
  std::string Name = "_" + nameOf(Space) + "_" + Stem;
  if (Space == Memory::Global)
    Name += Number;
  if (Space == Memory::Global || Space == Memory::Constant)
    Name += Suffix;
  while (!Spaces.emplace(Name, Space).second)
    Name += Number;
  return Declared.emplace_back(plan::Buffer{Name, Space, Bytes, Alignment});
}

Memory BufferTable::spaceOf(const std::string &Name) const {
  auto Found = Spaces.find(Name);
  return Found == Spaces.end() ? Memory::Global : Found->second;
}

std::vector<plan::Buffer> BufferTable::in(Memory Space) const {
  std::vector<plan::Buffer> Result = Declared;
  std::erase_if(Result,
                [&](const plan::Buffer &Any) { return Any.Space != Space; });
  return Result;
}

plan::Block BufferTable::allocations(Memory Space) const {
  plan::Block Code;
  for (const plan::Buffer &Storage : in(Space))
    Code.emplace_back(plan::Allocate{Storage});
  return Code;
}

} // namespace accel::gpu
