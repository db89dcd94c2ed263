// accel.h and use_device_ptr, from C and C++.
//
// RUN: %cc %unseen --accel-strict %s -o %t && %t
// RUN: %accel-c++ --accel-targets=cpu,emu --accel-strict -x c++ %s -o %t && %t

#include <accel.h>
#include <assert.h>
#include <string.h>

enum { N = 100 };
static int a[N];

static void add(int *p, int amount) {
#pragma accel
  for (int i = 0; i < N; i++)
    p[i] += amount;
}

static void choosing(void) {
  assert(strcmp(accel_get_device(), "auto") == 0);
  assert(accel_set_device("cpu") == 0);
  assert(accel_set_device("abacus") == -1);
  assert(accel_set_device("cuda:999") == -1);
  assert(accel_set_device(NULL) == -1);
  assert(strcmp(accel_get_device(), "cpu") == 0);
  assert(accel_get_stream() == NULL);
}

static void dataFollowsTheDevice(void) {
#pragma accel data map(tofrom : a)
  for (int t = 0; t < 6; t++) {
    accel_set_device(t % 2 ? "emu" : t % 3 ? "cpu" : "host");
    add(a, 1);
  }
  assert(a[0] == 6 && a[N - 1] == 6);
}

static void devicePointers(void) {
  int *p = a;
  accel_set_device("emu");
  assert(accel_device_pointer(a) == NULL);
#pragma accel data map(tofrom : p[0 : N])
  {
    add(p, 1);
#pragma accel data use_device_ptr(p)
    {
      assert(p != a && p[3] == 7 && a[3] == 6);
      p[3] = 70;
      add(p, 1); // The device's own memory is used in place.
    }
    add(p, 1);
    int *there = (int *)accel_device_pointer(a + 3);
    add(p, 1);
    accel_synchronize();
    assert(*there == 73);
    *there = 80;
  }
  assert(a[2] == 10 && a[3] == 80);

  accel_set_device("cpu");
#pragma accel data map(tofrom : a)
  assert(accel_device_pointer(a + 3) == a + 3);
}

int main(void) {
  choosing();
  dataFollowsTheDevice();
  devicePointers();
}
