// Copies between pageable host memory and a GPU, through pinned buffers.

#include "device/cuda/CudaStaging.h"

#include <algorithm>
#include <utility>

namespace accel::runtime {

static constexpr size_t BufferBytes = 8 << 20;
/// The greatest pitch of a two-dimensional copy.
static constexpr size_t MostPitch = INT32_MAX;
/// Rows with at most this pitch are downloaded with the gaps between them,
/// because the copy engine is slow on narrow rows.
static constexpr size_t NarrowPitch = 64;

/// Cuts a copy into pieces that fit a buffer at StagedPitch bytes a row, and
/// calls Copy with the offsets on the host and the device and the shape of
/// each.
template <typename Copier>
static void forEachPiece(Rows Shape, size_t StagedPitch, Copier Copy) {
  size_t MostRows = Shape.DevicePitch > MostPitch
                        ? 1
                        : std::max<size_t>(BufferBytes / StagedPitch, 1);
  for (size_t Row = 0; Row < Shape.Count; Row += MostRows)
    for (size_t At = 0; At < Shape.Bytes; At += BufferBytes) {
      Rows Piece = Shape;
      Piece.Count = std::min(MostRows, Shape.Count - Row);
      Piece.Bytes = std::min(BufferBytes, Shape.Bytes - At);
      Copy(Row * Shape.HostPitch + At, Row * Shape.DevicePitch + At, Piece);
    }
}

CudaStaging::CudaStaging(CUstream Stream) : Stream(Stream) {
  for (Buffer &Pinned : Buffers) {
    void *Memory = nullptr;
    cuda().cuMemAllocHost_v2(&Memory, BufferBytes);
    Pinned.Memory = static_cast<std::byte *>(Memory);
    cuda().cuEventCreate(&Pinned.Free, CU_EVENT_DISABLE_TIMING);
  }
}

/// Room in Buffers[0]. What was reserved last time is still intact afterwards.
std::byte *CudaStaging::reserve(size_t Bytes) {
  if (Filled + Bytes > BufferBytes) {
    cuda().cuEventRecord(Buffers[0].Free, Stream);
    cuda().cuEventSynchronize(Buffers[1].Free);
    std::swap(Buffers[0], Buffers[1]);
    Filled = 0;
  }
  size_t Taken = (Bytes + BufferAlignment - 1) & -BufferAlignment;
  return Buffers[0].Memory + std::exchange(Filled, Filled + Taken);
}

void CudaStaging::send(Address To, const std::byte *Pinned, Rows Shape) {
  if (Shape.Count == 1)
    return cuda().cuMemcpyHtoDAsync_v2(To, Pinned, Shape.Bytes, Stream);
  CUDA_MEMCPY2D Copy = {.srcMemoryType = CU_MEMORYTYPE_HOST,
                        .srcHost = Pinned,
                        .srcPitch = Shape.HostPitch,
                        .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                        .dstDevice = To,
                        .dstPitch = Shape.DevicePitch,
                        .WidthInBytes = Shape.Bytes,
                        .Height = Shape.Count};
  cuda().cuMemcpy2DAsync_v2(&Copy, Stream);
}

void CudaStaging::fetch(std::byte *Pinned, Address From, Rows Shape) {
  if (Shape.Count == 1)
    return cuda().cuMemcpyDtoHAsync_v2(Pinned, From, Shape.Bytes, Stream);
  CUDA_MEMCPY2D Copy = {.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                        .srcDevice = From,
                        .srcPitch = Shape.DevicePitch,
                        .dstMemoryType = CU_MEMORYTYPE_HOST,
                        .dstHost = Pinned,
                        .dstPitch = Shape.HostPitch,
                        .WidthInBytes = Shape.Bytes,
                        .Height = Shape.Count};
  cuda().cuMemcpy2DAsync_v2(&Copy, Stream);
}

static bool isOneCopy(Rows Shape) {
  return Shape.Count == 1 ||
         std::max(Shape.HostPitch, Shape.DevicePitch) <= MostPitch;
}

void CudaStaging::upload(Address To, const std::byte *From, Rows Shape,
                         bool IsPinned) {
  if (IsPinned && isOneCopy(Shape))
    return send(To, From, Shape);
  forEachPiece(Shape, Shape.Bytes, [&](size_t Here, size_t There, Rows Piece) {
    std::byte *Staged = reserve(Piece.Bytes * Piece.Count);
    copyRows(Staged, Piece.Bytes, From + Here, Piece.HostPitch, Piece.Bytes,
             Piece.Count);
    Piece.HostPitch = Piece.Bytes;
    send(To + There, Staged, Piece);
  });
}

void CudaStaging::download(std::byte *To, Address From, Rows Shape,
                           bool IsPinned) {
  bool WithGaps = Shape.Count > 1 && Shape.DevicePitch <= NarrowPitch;
  if (IsPinned && isOneCopy(Shape) && !WithGaps) {
    fetch(To, From, Shape);
    return cuda().cuStreamSynchronize(Stream);
  }
  size_t Pitch = WithGaps ? Shape.DevicePitch : Shape.Bytes;
  // A piece is unpacked while the next one is on its way.
  struct {
    std::byte *To = nullptr;
    const std::byte *Staged = nullptr;
    Rows Shape = {.Count = 0};
  } Arrived;
  auto Unpack = [&] {
    copyRows(Arrived.To, Shape.HostPitch, Arrived.Staged, Pitch,
             Arrived.Shape.Bytes, Arrived.Shape.Count);
  };
  forEachPiece(Shape, Pitch, [&](size_t Here, size_t There, Rows Piece) {
    size_t Bytes = (Piece.Count - 1) * Pitch + Piece.Bytes;
    std::byte *Staged = reserve(Bytes);
    fetch(Staged, From + There,
          WithGaps ? Rows{Bytes}
                   : Rows{Piece.Bytes, Piece.Count, Pitch, Piece.DevicePitch});
    Unpack();
    cuda().cuStreamSynchronize(Stream);
    Arrived = {To + Here, Staged, Piece};
  });
  Unpack();
  Filled = 0;
}

} // namespace accel::runtime
