double Offset[4];
#pragma acc declare create(Offset)

#pragma acc routine seq
double square(double X) { return X * X; }

#pragma acc routine seq
double shifted(int I) { return Offset[I % 4]; }

#pragma acc routine vector
void scale(int N, double *Row) {
#pragma acc loop vector
  for (int K = 0; K < N; K++)
    Row[K] *= 2;
}
