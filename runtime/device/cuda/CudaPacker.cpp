// Gathers strided bytes into one run on the GPU, and scatters them back.

#include "device/cuda/CudaPacker.h"

#include <array>
#include <fmt/format.h>

namespace accel::runtime {

/// Thread t moves unit t of the packed buffer, which is unit `t % width` of row
/// `t / width % rows` of plane `t / width / rows`.
static std::string kernelFor(unsigned UnitBytes) {
  return fmt::format(R"(
.visible .entry accel_pack_{0}(.param .u64 packed, .param .u64 strided,
    .param .u64 row_pitch, .param .u64 plane_pitch, .param .u32 units,
    .param .u32 width, .param .u32 rows, .param .u32 packs) {{
  .reg .pred %past, %packs;
  .reg .u32 %t, %n, %size, %row, %plane, %value;
  .reg .u64 %packed, %strided, %wide, %pitch, %from, %to;
  mov.u32 %t, %tid.x;
  mov.u32 %n, %ctaid.x;
  mov.u32 %size, %ntid.x;
  mad.lo.u32 %t, %n, %size, %t;
  ld.param.u32 %n, [units];
  setp.ge.u32 %past, %t, %n;
  @%past bra DONE;
  ld.param.u64 %packed, [packed];
  mad.wide.u32 %packed, %t, {0}, %packed;
  ld.param.u32 %size, [width];
  div.u32 %row, %t, %size;
  rem.u32 %t, %t, %size;
  ld.param.u64 %strided, [strided];
  mad.wide.u32 %strided, %t, {0}, %strided;
  ld.param.u32 %size, [rows];
  div.u32 %plane, %row, %size;
  rem.u32 %row, %row, %size;
  cvt.u64.u32 %wide, %row;
  ld.param.u64 %pitch, [row_pitch];
  mad.lo.u64 %strided, %wide, %pitch, %strided;
  cvt.u64.u32 %wide, %plane;
  ld.param.u64 %pitch, [plane_pitch];
  mad.lo.u64 %strided, %wide, %pitch, %strided;
  ld.param.u32 %n, [packs];
  setp.ne.u32 %packs, %n, 0;
  selp.u64 %from, %strided, %packed, %packs;
  selp.u64 %to, %packed, %strided, %packs;
  ld.global.u{1} %value, [%from];
  st.global.u{1} [%to], %value;
DONE:
  ret;
}}
)",
                     UnitBytes, 8 * UnitBytes);
}

bool CudaPacker::gains(const Rows &Shape) {
  // A launch costs as much as a few copies, or some hundreds of narrow rows.
  constexpr size_t FewPlanes = 4, FewRows = 512, NarrowBytes = 32;
  // A larger plane takes longer to move than its own call does.
  constexpr size_t SmallPlane = 1 << 20;
  return (Shape.Planes > FewPlanes && Shape.Count * Shape.Bytes < SmallPlane) ||
         (Shape.Count > FewRows && Shape.Bytes <= NarrowBytes);
}

CudaPacker::CudaPacker(CUstream Stream) : Stream(Stream) {
  const std::string Ptx = ".version 6.0\n.target sm_50\n.address_size 64\n" +
                          kernelFor(1) + kernelFor(4);
  CUmodule Kernels = nullptr;
  cuda().cuModuleLoadDataEx(&Kernels, Ptx.c_str(), 0, nullptr, nullptr);
  cuda().cuModuleGetFunction(&ByBytes, Kernels, "accel_pack_1");
  cuda().cuModuleGetFunction(&ByWords, Kernels, "accel_pack_4");
}

void CudaPacker::launch(Address Packed, Address Strided, const Rows &Shape,
                        bool Packs) {
  constexpr unsigned Threads = 256;
  uint64_t RowPitch = Shape.DevicePitch, PlanePitch = Shape.DevicePlanePitch;
  const size_t Unit =
      (Packed | Strided | RowPitch | PlanePitch | Shape.Bytes) % 4 ? 1 : 4;
  auto Units = uint32_t(Shape.size() / Unit),
       Width = uint32_t(Shape.Bytes / Unit), Count = uint32_t(Shape.Count),
       Direction = uint32_t(Packs);
  std::array<void *, 8> Arguments = {&Packed, &Strided, &RowPitch, &PlanePitch,
                                     &Units,  &Width,   &Count,    &Direction};
  cuda().cuLaunchKernel(Unit == 1 ? ByBytes : ByWords,
                        (Units + Threads - 1) / Threads, 1, 1, Threads, 1, 1, 0,
                        Stream, Arguments.data(), nullptr);
}

} // namespace accel::runtime
