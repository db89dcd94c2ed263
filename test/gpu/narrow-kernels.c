// A kernel that may have much work, and has few threads, gets a remark.
// RUN: %accel-cc -O1 -c %s -o %t.o --accel-targets=emu -Rpass-missed=accel \
// RUN:   -fno-caret-diagnostics 2>&1 \
// RUN:   | FileCheck --implicit-check-not='a GPU runs' %s

void smooth(int n, float *x, float (*y)[8]) {
#pragma accel
  {
    for (int i = 0; i < n; i++)
      x[i] *= 2;
    // CHECK: [[@LINE+2]]:{{.*}} a GPU runs this on one thread
    for (int i = 1; i < n; i++)
      x[i] += x[i - 1] / 2;
    // CHECK: [[@LINE+3]]:{{.*}} a GPU runs this on at most 8 threads
    for (int c = 0; c < 8; c++)
      for (int i = 1; i < n; i++)
        y[i][c] += y[i - 1][c] / 2;
    for (int i = 1; i < 8; i++)
      x[i] += x[i - 1] / 2;
  }
}
