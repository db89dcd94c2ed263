// What all devices have in common: buffers, and copies of boxes.

#include "device/Device.h"

#include "cpu/WorkerPool.h"
#include "support/Diagnostics.h"
#include "support/Profile.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <fmt/format.h>
#include <vector>

namespace accel::runtime {

void Device::awaitUserOf(Address Where) {
  if (Exposures.empty() || !Exposures.contains(bufferAt(Where).Begin))
    return;
  awaitUser();
  std::erase_if(Exposures,
                [](const auto &Exposure) { return !Exposure.second; });
}

void Device::releaseBuffer(Address Buffer) {
  if (auto Exposed = Exposures.find(Buffer); Exposed != Exposures.end())
    Exposed->second = 0;
  release(Buffer);
}

static size_t guardBytesFor(size_t Bytes) {
  if (!settings().Verify)
    return 0;
  return std::clamp<size_t>(4 * Bytes, 64 << 10, 16 << 20) & -BufferAlignment;
}

static std::vector<std::byte> poisonOf(size_t Bytes) {
  std::vector<std::byte> Pattern(Bytes);
  poison(Pattern.data(), Bytes);
  return Pattern;
}

DeviceBuffer::DeviceBuffer(Device &Home, size_t Bytes)
    : Bytes(Bytes), GuardBytes(guardBytesFor(Bytes)),
      Memory(pointerTo(Home.allocate(Bytes + 2 * GuardBytes)), {&Home}) {
  if (!Memory)
    throw DeviceError(fmt::format("out of device memory for {} bytes", Bytes),
                      DeviceError::Scope::Run);
  Home.awaitUserOf(addressOf(Memory.get()));
  if (GuardBytes)
    for (Address Guard : {address() - GuardBytes, address() + Bytes})
      Home.upload(Guard, poisonOf(GuardBytes).data(), {GuardBytes});
}

bool DeviceBuffer::wasOverrun() const {
  if (!Memory || !GuardBytes)
    return false;
  std::vector<std::byte> Found(GuardBytes);
  return std::ranges::any_of(
      std::array{address() - GuardBytes, address() + Bytes},
      [&](Address Guard) {
        home()->download(Found.data(), Guard, {GuardBytes});
        return Found != poisonOf(GuardBytes);
      });
}

/// Calls Copy with the host address, the device address and the shape of each
/// three-dimensional piece.
template <typename Byte, typename Copier>
static void forEachCopy(const Box &Shape, Address Shift, Byte *Contents,
                        Copier Copy) {
  const size_t Count = Shape.rows().Count, Stride = Shape.rows().Stride;
  const size_t Planes = Shape.planes().Count, Pitch = Shape.planes().Stride;
  const size_t Bytes = Shape.runBytes();
  const Rows Piece = {Bytes,  Count,  Contents ? Bytes : Stride,
                      Stride, Planes, Contents ? Bytes * Count : Pitch,
                      Pitch};
  size_t Slab = 0;
  Shape.forEachSlab([&](Address Start) {
    if (Slab % Planes == 0)
      Copy(Contents ? Contents + Slab * Bytes * Count : pointerTo(Start),
           Start + Shift, Piece);
    ++Slab;
  });
}

void upload(Device &To, const Box &Shape, Address Shift, Purpose Why,
            const std::byte *Contents) {
  if (Shape.empty())
    return;
  To.awaitUserOf(Shape.hull().Begin + Shift);
  int64_t Start = profileTime();
  forEachCopy(Shape, Shift, Contents,
              [&](const std::byte *Host, Address There, Rows Piece) {
                To.upload(There, Host, Piece);
              });
  if (!isProfiling())
    return;
  To.synchronize();
  recordCopy(Why.Site, To.kind(), Start, Why.Array, Direction::ToDevice,
             Shape.size());
}

void download(Device &From, const Box &Shape, Address Shift, Purpose Why,
              std::byte *Contents) {
  if (Shape.empty())
    return;
  From.awaitUserOf(Shape.hull().Begin + Shift);
  int64_t Start = profileTime();
  forEachCopy(Shape, Shift, Contents,
              [&](std::byte *Host, Address There, Rows Piece) {
                From.download(Host, There, Piece);
              });
  if (isProfiling())
    recordCopy(Why.Site, From.kind(), Start, Why.Array, Direction::FromDevice,
               Shape.size());
}

void copyRows(std::byte *To, size_t ToPitch, const std::byte *From,
              size_t FromPitch, size_t Bytes, size_t Count) {
  for (size_t Row = 0; Row < Count; ++Row)
    copyBytes(To + Row * ToPitch, From + Row * FromPitch, Bytes);
}

} // namespace accel::runtime
