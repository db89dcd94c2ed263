// Eigen's matrices, of dynamic and of fixed size, run in kernels.
// REQUIRES: eigen
// RUN: %compare -O2 -isystem /usr/include/eigen3

#include <Eigen/Core>
#include <cstdio>
#include <vector>

int main(int argc, char **) {
  const int n = 60 + argc;
  Eigen::MatrixXd a(n, n + 3), b(n, n + 3);
#pragma accel
  for (Eigen::Index j = 0; j < b.cols(); j++)
    for (Eigen::Index i = 0; i < b.rows(); i++)
      b(i, j) = double(i - 2 * j);
#pragma accel
  for (Eigen::Index j = 0; j < a.cols(); j++)
    for (Eigen::Index i = 0; i < a.rows(); i++)
      a(i, j) = 2 * b(i, j);

  Eigen::VectorXd lengths(a.cols());
#pragma accel
  for (Eigen::Index j = 0; j < a.cols(); j++)
    lengths[j] = a.col(j).head<4>().squaredNorm();

  std::vector<Eigen::Vector3d> points(n);
  Eigen::Matrix3d turn;
  turn << 0, -1, 0, 1, 0, 0, 0, 0, 2;
#pragma accel
  for (int i = 0; i < n; i++)
    points[i] = turn * Eigen::Vector3d(i, 1, 2) + Eigen::Vector3d::UnitX();

  std::printf("%g %g %g %g\n", a.sum(), lengths.sum(), points[7].x(),
              points.back().sum());
}
