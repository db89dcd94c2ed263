// A register tile of integer products goes through the back end in seconds.
// RUN: timeout 100 accel-cc -O2 --accel-targets=cuda --accel-strict -Rpass=accel -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s
// CHECK: in tiles of

void contract(int n, int m, int z, int a[n][m][m][n], int b[m][n][n][m],
              int c[n][m][n][m]) {
#pragma accel
  for (int p = 0; p < n; p++)
    for (int q = 0; q < m; q++)
      for (int r = 0; r < n; r++)
        for (int s = 0; s < m; s++)
          for (int u = 0; u < m; u++)
            for (int v = 0; v < n; v++)
              c[p][q][r][s] += z * a[p][q][u][v] * b[u][v][r][s] + m;
}
