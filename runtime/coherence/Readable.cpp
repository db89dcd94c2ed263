// Finds out which host memory can be read, without faulting.

#include "coherence/Readable.h"

#include "support/RangeSet.h"

#include <cerrno>
#include <csignal>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

// NOLINTNEXTLINE(readability-identifier-naming, bugprone-reserved-identifier)
extern "C" [[gnu::weak]] void __asan_init();
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" [[gnu::weak]] void *__asan_region_is_poisoned(void *, size_t);

namespace accel::runtime {

/// Whether a page is readable. This passes it to rt_sigprocmask with an invalid
/// request. The kernel reads the mask before it rejects the request, so the
/// error tells whether the read worked. /proc/self/maps is no substitute: it
/// calls guard regions and the pages past a file's end readable.
static bool probe(Address Page) {
  constexpr size_t MaskBytes = _NSIG / 8;
  int SavedError = errno;
  bool Read = Page != 0 &&
              syscall(SYS_rt_sigprocmask, -1, Page, nullptr, MaskBytes) == -1 &&
              errno == EINVAL;
  errno = SavedError;
  return Read;
}

/// True only if many pages are all readable, which takes one system call from
/// Linux 5.14 on. An emulator may ignore the request, and accept even page 0.
static bool probeAll(Range Bytes) {
  constexpr size_t LeastBytes = 64 << 10;
  constexpr int PopulateRead = 22;
  if (Bytes.size() < LeastBytes)
    return false;
  const Address First = Bytes.Begin & -Address(getpagesize());
  const int SavedError = errno;
  const bool Read =
      madvise(pointerTo(First), Bytes.End - First, PopulateRead) == 0 &&
      madvise(nullptr, 1, PopulateRead) != 0;
  errno = SavedError;
  return Read;
}

/// Calls Visit on the pages that a box meets, until it returns false.
template <typename Visitor>
static bool allPages(const Box &Shape, Visitor Visit) {
  const size_t PageBytes = getpagesize();
  bool GoesOn = true;
  Shape.bridged(PageBytes - 1).forEachRun([&](Range Run) {
    for (Address Page = Run.Begin & -PageBytes; GoesOn && Page < Run.End;
         Page += PageBytes)
      GoesOn = Visit(Range{Page, Page + PageBytes});
  });
  return GoesOn;
}

bool isReadable(const Box &Shape) {
  if (Shape.wraps())
    return false;
  const Range Hull = Shape.hull();
  return (Shape.size() >= Hull.size() / 2 && probeAll(Hull)) ||
         allPages(Shape, [](Range Page) { return probe(Page.Begin); });
}

std::vector<Box> readableParts(const Box &Shape) {
  if (Shape.wraps())
    return {};
  if (isReadable(Shape))
    return {Shape};
  RangeSet Pages;
  allPages(Shape.hull(), [&](Range Page) {
    if (probe(Page.Begin))
      Pages.append(Page);
    return true;
  });
  return (RangeSet(Shape) & Pages).boxes();
}

bool hasReadableParts(const Box &Shape) {
  return !allPages(Shape, [](Range Page) { return !probe(Page.Begin); });
}

bool hasAddressSanitizer() { return __asan_init; }

bool isPoisoned(Range Bytes) {
  return __asan_region_is_poisoned &&
         __asan_region_is_poisoned(pointerTo(Bytes.Begin), Bytes.size());
}

/// The loads are volatile so that the loop cannot become a call of memcpy.
[[gnu::no_sanitize_address]] static void
copyUnwatched(std::byte *To, const volatile std::byte *From, size_t Bytes) {
  for (size_t I = 0; I < Bytes; ++I)
    To[I] = From[I];
}

Packed peek(const Box &From) {
  if (!hasAddressSanitizer())
    return gather(From);
  Packed Result = roomFor(From);
  std::byte *Next = Result.get();
  From.forEachRun([&](Range Run) {
    copyUnwatched(Next, pointerTo(Run.Begin), Run.size());
    Next += Run.size();
  });
  return Result;
}

} // namespace accel::runtime
