// Copies through the pinned buffers wait wherever a real driver needs them to.
//
// REQUIRES: ptxas
// RUN: %driver
// RUN: %cc %unseen %s %t.driver/libcuda.so.1 -o %t
// RUN: env LD_LIBRARY_PATH=%t.driver ACCEL_DEVICE=cuda %t

#include "Inputs/driver.h"

#include <accel.h>
#include <assert.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

// Several times the size of the buffers.
enum { Words = 10 << 20 };
static unsigned host[Words];

static void fill(unsigned *a, unsigned seed) {
  for (int i = 0; i < Words; i++)
    a[i] = seed + i;
}

static void expect(const unsigned *a, int columns, int width, unsigned inside,
                   unsigned outside) {
  for (int row = 0; row < Words; row += columns)
    for (int j = 0; j < columns; j++)
      assert(a[row + j] == row + j + (j < width ? inside : outside));
}

static void moveBlock(unsigned *device, int columns, int width) {
  int rows = Words / columns;
  unsigned (*m)[columns] = (void *)host;
  fill(host, 1), fill(device, 2);
#pragma accel update to(m[0 : rows][0 : width])
  expect(device, columns, width, 1, 2);
  fill(device, 3);
#pragma accel update from(m[0 : rows][0 : width])
  expect(host, columns, width, 3, 1);
}

int main(void) {
  assert(accel_device_count() == 2 && accel_get_stream());
#pragma accel data map(tofrom : host)
  {
    unsigned *device = contentsOf(accel_device_pointer(host));
    moveBlock(device, Words, Words);
    moveBlock(device, 1024, 1000);
    moveBlock(device, 16, 15);
    assert(accel_set_device("cuda:1") == -1);

    // A child has no CUDA, but inherits both copies.
    fill(device, 4), fill(host, 5);
    if (fork() == 0) {
      expect(host, Words, 0, 0, 5);
#pragma accel update from(host)
      expect(host, Words, 0, 0, 4);
      _exit(0);
    }
    int status;
    assert(wait(&status) > 0 && status == 0);
  }
  expect(host, Words, 0, 0, 4);
}
