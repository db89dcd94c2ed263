// ACCEL_VERIFY: compares the kernels' results with the original code's.

#include "dispatch/Verify.h"

#include "coherence/HostAccess.h"
#include "coherence/MappingTable.h"
#include "coherence/MissingUpdates.h"
#include "coherence/Readable.h"
#include "region/RegionState.h"
#include "support/Diagnostics.h"
#include "support/Locks.h"

#include <cmath>
#include <cstring>
#include <fmt/format.h>
#include <limits>
#include <numeric>
#include <optional>

namespace accel::runtime {

void reportDifference(const accel_region &Region, std::string_view Text) {
  std::string Message = std::string("verify: ").append(Text);
  if (settings().Strict)
    fatal(Region.site, Message);
  if (!RegionState::of(Region).Reported.exchange(true))
    note(Region.site, Message);
}

template <typename Number> static Number load(const std::byte *From) {
  Number Value;
  std::memcpy(&Value, From, sizeof Value);
  return Value;
}

/// Whether two numbers agree in half their digits. The tolerance is at least
/// that for Typical, the size of the neighbouring values, to allow for
/// cancellation.
template <typename Real>
static bool isClose(const std::byte *Left, const std::byte *Right,
                    double Typical) {
  double A = load<Real>(Left), B = load<Real>(Right);
  double Tolerance = std::sqrt(std::numeric_limits<Real>::epsilon());
  return A == B ||
         (std::isfinite(A - B) &&
          std::abs(A - B) <=
              Tolerance * std::max({std::abs(A), std::abs(B), Typical}));
}

namespace {

/// The numbers that one array consists of. Those of a struct are unknown, so it
/// is taken a word at a time.
struct Numbers {
  int64_t Kind;
  size_t Bytes;
  bool Inexact;

  Numbers(const accel_array_info &Info, size_t RunBytes, bool Inexact)
      : Kind(Info.number_kind), Bytes(Info.number_bytes), Inexact(Inexact) {
    if (Kind != ACCEL_NUMBER_NONE && Bytes && Bytes <= 8 &&
        RunBytes % Bytes == 0)
      return;
    Kind = ACCEL_NUMBER_NONE;
    Bytes = std::gcd(RunBytes, 8);
  }

  double real(const std::byte *At) const {
    return Bytes == sizeof(float) ? load<float>(At) : load<double>(At);
  }

  bool isReal() const { return Kind == ACCEL_NUMBER_FLOAT && Bytes >= 4; }

  bool agree(const std::byte *A, const std::byte *B, double Typical) const {
    if (std::memcmp(A, B, Bytes) == 0 ||
        (isReal() && std::isnan(real(A)) && std::isnan(real(B))))
      return true;
    if (!Inexact || Bytes < 4 || (!isReal() && Kind != ACCEL_NUMBER_NONE))
      return false;
    if (Bytes == sizeof(float))
      return isClose<float>(A, B, Typical);
    return isClose<double>(A, B, Typical) ||
           (!isReal() && isClose<float>(A, B, 0) &&
            isClose<float>(A + sizeof(float), B + sizeof(float), 0));
  }

  std::string print(const std::byte *At) const {
    if (isReal())
      return fmt::format("{:.{}g}", real(At), Bytes == sizeof(float) ? 9 : 17);
    uint64_t Bits = Bytes == 1   ? load<uint8_t>(At)
                    : Bytes == 2 ? load<uint16_t>(At)
                    : Bytes == 4 ? load<uint32_t>(At)
                                 : load<uint64_t>(At);
    size_t Unused = 64 - 8 * Bytes;
    if (Kind == ACCEL_NUMBER_SIGNED)
      return std::to_string(int64_t(Bits << Unused) >> Unused);
    return Kind == ACCEL_NUMBER_UNSIGNED || !Bits ? std::to_string(Bits)
                                                  : fmt::format("{:#x}", Bits);
  }

  /// The mean magnitude of the finite values.
  double typical(const std::byte *All, size_t Size) const {
    double Mean = 0, Share = double(Bytes) / double(Size);
    for (size_t At = 0; isReal() && At < Size; At += Bytes)
      if (double Value = real(All + At); std::isfinite(Value))
        Mean += std::abs(Value) * Share;
    return Mean;
  }
};

} // namespace

/// "a[3][7]", for the byte at Offset from element 0.
static std::string nameElement(const accel_array_info &Info,
                               const std::vector<int64_t> &Strides,
                               int64_t Offset) {
  std::string Text = Info.name;
  for (int64_t Stride : Strides) {
    int64_t Index = Stride > 0 ? Offset / Stride - (Offset % Stride < 0) : 0;
    Offset -= Index * Stride;
    Text += fmt::format("[{}]", Index);
  }
  if (Info.number_bytes != Info.element_bytes)
    Text += fmt::format(", at byte {},", Offset);
  return Text;
}

std::unique_ptr<Verifier> Verifier::create(const accel_request &Request,
                                           Device &Target) {
  auto Lock = lockDevices();
  std::unique_ptr<Verifier> Fresh(new Verifier(*Request.region));
  const accel_array *Given = Request.arrays;
  for (const Footprint &Array : footprintsOf(Request)) {
    const int64_t *Strides = Given++->strides;
    if (Array.isIn(Target))
      return nullptr;
    if (Array.Written.empty())
      continue;
    fetchToHost(Array.Written, Request.region->site);
    for (const Box &Part : readableParts(Array.Written))
      Fresh->Outputs.push_back({Array.Info,
                                Array.Base,
                                {Strides, Strides + Array.Info->rank},
                                Part,
                                roomFor(Part)});
  }
  return Fresh;
}

void Verifier::collect(const accel_array_info *Array, Device &From,
                       Address Shift) {
  for (Output &Out : Outputs)
    if (Out.Info == Array)
      download(From, Out.Shape, Shift, {Region.site, Array->name},
               Out.Computed.get());
}

void Verifier::compare(const char *DeviceName) const {
  for (const Output &Out : Outputs) {
    if (!(Out.Info->flags & ACCEL_ARRAY_LIVE_OUT) ||
        Out.Info->flags & ACCEL_ARRAY_STAND_IN)
      continue;
    Numbers Type(*Out.Info, Out.Shape.runBytes(), isInexact(Region));
    Packed Expected = peek(Out.Shape);
    double Typical = Type.typical(Expected.get(), Out.Shape.size());
    size_t Offset = 0;
    std::optional<Address> First;
    Out.Shape.forEachRun([&](Range Run) {
      for (Address At = Run.Begin; At < Run.End && !First; At += Type.Bytes)
        if (Type.agree(&Out.Computed[Offset], &Expected[Offset], Typical))
          Offset += Type.Bytes;
        else
          First = At;
    });
    if (First)
      reportDifference(Region, nameElement(*Out.Info, Out.Strides,
                                           int64_t(*First - Out.Base)) +
                                   " is " + Type.print(&Out.Computed[Offset]) +
                                   " on " + DeviceName + ", but " +
                                   Type.print(&Expected[Offset]) +
                                   " in the original code");
  }

  // Send the results now. Sent lazily, they would carry with them what the host
  // writes later, and hide a missing `update to`.
  auto Lock = lockDevices();
  for (const Output &Out : Outputs)
    for (const auto &Mapped : mappingsIn(Out.Shape.hull()))
      if (Mapped->home() && !Mapped->home()->Retired &&
          Mapped->mayUseOn(*Mapped->home()) && !isInsideOriginalCode()) {
        Mapped->send(Out.Shape.hull(), Region.site);
        noteResults(*Mapped, RangeSet::around(Out.Shape), Region.site);
      }
}

} // namespace accel::runtime
