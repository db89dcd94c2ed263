// A cast that loses bits, or the sign, makes an update depend on its order.
// RUN: %compare -O1

#include "Inputs/cases.h"

static int narrowedSum(int n) {
  int outside = 0, inside = 0;
#pragma accel
  for (int i = 0; i < n; i++)
    outside = static_cast<unsigned short>(outside + A[i] * 77);
#pragma accel
  for (int i = 0; i < n; i++)
    inside = (short)inside + A[i] * 77;
  return outside * 3 + inside;
}

static int greaterByte(int a, int b) { return (int8_t)a > (int8_t)b ? a : b; }

static int narrowedMaximum(int n) {
  int direct = 0, called = 0, widened = 0;
#pragma accel
  for (int i = 0; i < n; i++)
    if ((int8_t)(A[i] * 77) > direct)
      direct = A[i] * 77;
#pragma accel
  for (int i = 0; i < n; i++)
    called = greaterByte(called, A[i] * 77);
#pragma accel
  for (int i = 0; i < n; i++)
    if ((long)(unsigned)B[i] > (long)widened)
      widened = B[i];
  return (direct * 31 + called) * 31 + widened;
}

static int harmless(int n) {
  uint8_t low = 0, most = 0;
  int wrapped = 0;
#pragma accel
  for (int i = 0; i < n; i++) {
    low = static_cast<uint8_t>(low + A[i]);
    wrapped = (int)((unsigned)wrapped + B[i]);
    if ((int)Bytes[i] > most)
      most = Bytes[i];
  }
  return low + wrapped + most;
}

int main() {
  CASE(narrowedSum(SIZE));
  CASE(narrowedMaximum(SIZE));
  CASE(harmless(SIZE));
}
