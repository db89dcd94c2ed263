// Keeps released memory for the next run.

#include "support/BufferPool.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <iterator>

namespace accel::runtime {

static constexpr size_t MostIdlers = 256;

/// Rounds up by at most a sixteenth, so that similar sizes share buffers.
static size_t sizeClass(size_t Bytes) {
  size_t Step = std::max(std::bit_floor(Bytes) / 16, BufferAlignment);
  return (Bytes + Step - 1) / Step * Step;
}

Address BufferPool::allocate(size_t Bytes) {
  Bytes = std::max<size_t>(Bytes, 1);
  if (IdleLimit)
    Bytes = sizeClass(Bytes);
  Address Buffer = 0;
  auto Newest =
      std::find_if(Idlers.rbegin(), Idlers.rend(),
                   [&](Idle Candidate) { return Candidate.Bytes == Bytes; });
  if (Newest != Idlers.rend()) {
    Buffer = Newest->Buffer;
    IdleBytes -= Bytes;
    Idlers.erase(std::next(Newest).base());
  } else if (Buffer = obtain(Bytes); !Buffer && giveBackIdle()) {
    Buffer = obtain(Bytes);
  }
  if (Buffer)
    InUse.emplace(Buffer, Bytes);
  return Buffer;
}

void BufferPool::release(Address Buffer) {
  size_t Bytes = InUse.extract(Buffer).mapped();
  if (Bytes > IdleLimit)
    return giveBack(Buffer, Bytes);
  shrinkTo(IdleLimit - Bytes);
  Idlers.push_back({Buffer, Bytes});
  IdleBytes += Bytes;
}

Range BufferPool::bufferAt(Address Where) const {
  auto After = InUse.upper_bound(Where);
  if (After == InUse.begin())
    return {};
  auto [Start, Bytes] = *std::prev(After);
  return Where - Start < Bytes ? Range{Start, Start + Bytes} : Range();
}

bool BufferPool::giveBackIdle() {
  bool HadAny = IdleBytes;
  shrinkTo(0);
  return HadAny;
}

void BufferPool::shrinkTo(size_t Bytes) {
  while (IdleBytes > Bytes || Idlers.size() >= MostIdlers) {
    Idle Oldest = Idlers.front();
    Idlers.erase(Idlers.begin());
    IdleBytes -= Oldest.Bytes;
    giveBack(Oldest.Buffer, Oldest.Bytes);
  }
}

void poison(std::byte *Memory, size_t Bytes) {
  constexpr uint32_t Pattern = 0x7FFBADAD;
  size_t Whole = Bytes - Bytes % sizeof Pattern;
  for (size_t At = 0; At < Whole; At += sizeof Pattern)
    std::memcpy(Memory + At, &Pattern, sizeof Pattern);
  std::memcpy(Memory + Whole, &Pattern, Bytes - Whole);
}

} // namespace accel::runtime
