// Arithmetic on small integers, in place of GMP's.
//
// isl keeps every coefficient in a GMP integer, though nearly all fit in a
// word. GMP's general code, and a malloc for each, would take half of isl's
// time. So this file defines the functions of GMP that isl calls most, and the
// linker prefers them, whether isl is an archive or a shared library.
//
// Each passes the call on to GMP unless the operands and the result fit in a
// `long`. The representation and the allocator are GMP's own, so the functions
// that are not defined here work on the same integers.

#include "accel/mapper/IslContext.h"

#include <dlfcn.h>
#include <gmp.h>

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <numeric>
#include <utility>

static_assert(sizeof(mp_limb_t) == sizeof(long) &&
              sizeof(mp_limb_t) == sizeof(mp_limb_t *));
static_assert(__GNU_MP_RELEASE >= 60200, "an integer may own no limb");

/// Calls GMP's own definition of the function that this file calls \p Ours.
template <auto Ours, typename... Arguments>
[[gnu::cold, gnu::noinline]] static auto callGmp(const char *Symbol,
                                                 Arguments... Given) {
  static const auto Theirs =
      reinterpret_cast<decltype(Ours)>(dlsym(RTLD_NEXT, Symbol));
  return Theirs(Given...);
}
#define GMP(Name, ...) callGmp<mpz_##Name>("__gmpz_" #Name, __VA_ARGS__)

/// The limbs of this thread's cleared integers. Each points to the next.
[[gnu::tls_model("initial-exec")]] static thread_local mp_limb_t *SpareLimbs;

static void takeSpareLimb(mpz_ptr X) {
  X->_mp_d =
      std::exchange(SpareLimbs, *reinterpret_cast<mp_limb_t **>(SpareLimbs));
  X->_mp_alloc = 1;
}

[[gnu::noinline]] static void allocateLimb(mpz_ptr X) {
  static thread_local struct FreeAtExit {
    ~FreeAtExit() {
      for (mpz_t Owner; SpareLimbs; GMP(clear, &Owner[0]))
        takeSpareLimb(Owner);
    }
  } Spares;
  mpz_init2(X, GMP_LIMB_BITS);
}

/// Whether the magnitude of each integer fits in a `long`.
template <typename... Integers> static bool areSmall(Integers... All) {
  return ((All->_mp_size == 0 ||
           (std::abs(All->_mp_size) == 1 && All->_mp_d[0] <= LONG_MAX)) &&
          ...);
}

/// \p X must be small.
static long valueOf(mpz_srcptr X) {
  return X->_mp_size == 0 ? 0 : X->_mp_size * static_cast<long>(X->_mp_d[0]);
}

static void store(mpz_ptr X, mp_limb_t Magnitude, int Sign) {
  if (Sign != 0) {
    if (X->_mp_alloc == 0)
      SpareLimbs ? takeSpareLimb(X) : allocateLimb(X);
    X->_mp_d[0] = Magnitude;
  }
  X->_mp_size = Sign;
}

static int compare(long A, long B) { return (A > B) - (A < B); }

static void store(mpz_ptr X, long Value) {
  const auto Bits = static_cast<mp_limb_t>(Value);
  store(X, Value < 0 ? -Bits : Bits, compare(Value, 0));
}

/// Stores \p Value if it fits in a `long`, and returns whether it does.
static bool tryStore(mpz_ptr X, __int128 Value) {
  if (Value != static_cast<long>(Value))
    return false;
  store(X, static_cast<long>(Value));
  return true;
}

static __int128 wide(mpz_srcptr X) { return valueOf(X); }

/// Leaves a division by zero to GMP, which raises the signal.
static bool canDivide(mpz_srcptr A, mpz_srcptr B) {
  return areSmall(A, B) && B->_mp_size != 0;
}

static long floorDivide(long A, long B) {
  return A / B - (A % B != 0 && (A < 0) != (B < 0));
}

static long gcd(long A, long B) {
  return std::abs(A) == 1 || std::abs(B) == 1 ? 1 : std::gcd(A, B);
}

// gmp.h gives these their linkage and their symbols' names.
// NOLINTBEGIN(readability-identifier-naming)

void mpz_init(mpz_ptr X) noexcept {
  // Even an integer without limbs must have one that can be read.
  static mp_limb_t Unused;
  *X = {._mp_alloc = 0, ._mp_size = 0, ._mp_d = &Unused};
}

void mpz_clear(mpz_ptr X) {
  if (X->_mp_alloc == 1)
    *reinterpret_cast<mp_limb_t **>(X->_mp_d) =
        std::exchange(SpareLimbs, X->_mp_d);
  else if (X->_mp_alloc != 0)
    GMP(clear, X);
}

void mpz_swap(mpz_ptr A, mpz_ptr B) noexcept { std::swap(*A, *B); }

void mpz_set_si(mpz_ptr X, long Value) { store(X, Value); }

void mpz_set(mpz_ptr X, mpz_srcptr A) {
  if (std::abs(A->_mp_size) > 1)
    return GMP(set, X, A);
  store(X, A->_mp_d[0], A->_mp_size);
}

int mpz_cmp(mpz_srcptr A, mpz_srcptr B) noexcept {
  return areSmall(A, B) ? compare(valueOf(A), valueOf(B)) : GMP(cmp, A, B);
}

int mpz_cmpabs(mpz_srcptr A, mpz_srcptr B) noexcept {
  return areSmall(A, B) ? compare(std::abs(valueOf(A)), std::abs(valueOf(B)))
                        : GMP(cmpabs, A, B);
}

int _mpz_cmp_si(mpz_srcptr A, long B) noexcept {
  return areSmall(A) ? compare(valueOf(A), B)
                     : callGmp<_mpz_cmp_si>("__gmpz_cmp_si", A, B);
}

int _mpz_cmp_ui(mpz_srcptr A, unsigned long B) noexcept {
  return areSmall(A) && B <= LONG_MAX
             ? compare(valueOf(A), static_cast<long>(B))
             : callGmp<_mpz_cmp_ui>("__gmpz_cmp_ui", A, B);
}

void mpz_add(mpz_ptr X, mpz_srcptr A, mpz_srcptr B) {
  if (!areSmall(A, B) || !tryStore(X, wide(A) + wide(B)))
    GMP(add, X, A, B);
}

void mpz_sub(mpz_ptr X, mpz_srcptr A, mpz_srcptr B) {
  if (!areSmall(A, B) || !tryStore(X, wide(A) - wide(B)))
    GMP(sub, X, A, B);
}

void mpz_add_ui(mpz_ptr X, mpz_srcptr A, unsigned long B) {
  if (!areSmall(A) || !tryStore(X, wide(A) + B))
    GMP(add_ui, X, A, B);
}

void mpz_sub_ui(mpz_ptr X, mpz_srcptr A, unsigned long B) {
  if (!areSmall(A) || !tryStore(X, wide(A) - B))
    GMP(sub_ui, X, A, B);
}

void mpz_mul(mpz_ptr X, mpz_srcptr A, mpz_srcptr B) {
  accel::IslBudget::charge(std::max({mpz_size(A), mpz_size(B), size_t{1}}));
  if (!areSmall(A, B) || !tryStore(X, wide(A) * wide(B)))
    GMP(mul, X, A, B);
}

void mpz_addmul(mpz_ptr X, mpz_srcptr A, mpz_srcptr B) {
  if (A->_mp_size == 0 || B->_mp_size == 0)
    return;
  if (!areSmall(X, A, B) || !tryStore(X, wide(X) + wide(A) * wide(B)))
    GMP(addmul, X, A, B);
}

void mpz_submul(mpz_ptr X, mpz_srcptr A, mpz_srcptr B) {
  if (A->_mp_size == 0 || B->_mp_size == 0)
    return;
  if (!areSmall(X, A, B) || !tryStore(X, wide(X) - wide(A) * wide(B)))
    GMP(submul, X, A, B);
}

void mpz_divexact(mpz_ptr X, mpz_srcptr A, mpz_srcptr B) {
  if (!canDivide(A, B))
    return GMP(divexact, X, A, B);
  // Most divisors are ±1, and a division is slow.
  store(X,
        B->_mp_d[0] == 1 ? valueOf(A) * B->_mp_size : valueOf(A) / valueOf(B));
}

void mpz_fdiv_q(mpz_ptr X, mpz_srcptr A, mpz_srcptr B) {
  if (!canDivide(A, B))
    return GMP(fdiv_q, X, A, B);
  store(X, floorDivide(valueOf(A), valueOf(B)));
}

void mpz_cdiv_q(mpz_ptr X, mpz_srcptr A, mpz_srcptr B) {
  if (!canDivide(A, B))
    return GMP(cdiv_q, X, A, B);
  store(X, -floorDivide(-valueOf(A), valueOf(B)));
}

void mpz_fdiv_r(mpz_ptr X, mpz_srcptr A, mpz_srcptr B) {
  if (!canDivide(A, B) ||
      !tryStore(X, wide(A) - wide(B) * floorDivide(valueOf(A), valueOf(B))))
    GMP(fdiv_r, X, A, B);
}

int mpz_divisible_p(mpz_srcptr A, mpz_srcptr B) {
  return canDivide(A, B) ? valueOf(A) % valueOf(B) == 0
                         : GMP(divisible_p, A, B);
}

void mpz_gcd(mpz_ptr X, mpz_srcptr A, mpz_srcptr B) {
  if (!areSmall(A, B))
    return GMP(gcd, X, A, B);
  store(X, gcd(valueOf(A), valueOf(B)));
}

void mpz_lcm(mpz_ptr X, mpz_srcptr A, mpz_srcptr B) {
  if (!areSmall(A, B))
    return GMP(lcm, X, A, B);
  const long First = std::abs(valueOf(A)), Second = std::abs(valueOf(B));
  const long Common = gcd(First, Second);
  if (!tryStore(X, __int128{Common > 1 ? First / Common : First} * Second))
    GMP(lcm, X, A, B);
}

// NOLINTEND(readability-identifier-naming)
