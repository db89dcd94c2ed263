// The standard library's abstractions map with no rule of their own.
// RUN: %compare -O2 -std=c++20
// RUN: env DEVICES=cpu %compare -O0 -std=c++20
// RUN: env DEVICES=cpu %compare -O0 -std=c++20 -fsanitize=address,undefined

#include <algorithm>
#include <cstdio>
#include <memory>
#include <numeric>
#include <optional>
#include <span>
#include <stdexcept>
#include <vector>

static std::optional<int> ifEven(int x) {
  return x % 2 ? std::nullopt : std::optional(x);
}

int main(int argc, char **) {
  const size_t rows = 200 + argc, columns = 12 + argc;
  std::vector<int> cells(rows * columns);
  std::iota(cells.begin(), cells.end(), 0);
  const auto sums = std::make_shared<int[]>(rows);
#pragma accel
  for (size_t i = 0; i < rows; i++) {
    const auto row = std::span(cells).subspan(i * columns, columns);
    std::reverse(row.begin(), row.end());
    sums[i] =
        std::accumulate(row.begin(), row.end(), ifEven(row[0]).value_or(1));
  }
  std::printf("%d %d %d\n", sums[0], sums[rows - 1], cells[20]);

  std::vector<int> fewer(rows - 50);
  try {
#pragma accel
    for (size_t i = 0; i < rows; i++)
      fewer.at(i) = sums[i];
  } catch (const std::out_of_range &) {
    std::printf("caught after %d\n", fewer.back());
  }
}
