// Configurations as text.

#include "cpu/Config.h"

#include <fmt/core.h>

#include <algorithm>

namespace accel::cpu {

Tiling MicroKernel::reusingLoops() const {
  Tiling Loops;
  for (const Dimension *Dim : Reusing)
    Loops.emplace_back(Dim, 1);
  return Loops;
}

std::string MicroKernel::describe() const {
  std::string Text;
  if (Lane)
    Text = fmt::format(", {} in {}{} lanes", Lane->Spelling,
                       Vectors > 1 ? std::to_string(Vectors) + "×" : "", Width);
  if (Reduced)
    Text = fmt::format(", {} reduced in lanes", Reduced->Spelling);
  if (Steps > 1)
    Text += fmt::format(", {} steps at a time", Steps);
  if (Jam)
    Text += fmt::format(", {} unrolled by {}", Jam->Spelling, Rows);
  return Text;
}

const MicroKernel &NestConfig::dominant() const {
  return Micro ? *Micro
               : std::ranges::max_element(Children, {}, &NestConfig::Cost)
                     ->dominant();
}

std::string NestConfig::describe(const Region &Model) const {
  static constexpr const char *Blockings[] = {"unblocked", "streamed", "packed",
                                              "skewed"};
  std::string Text;
  if (Micro)
    Text = "candidates for " +
           Model.Statements[heaviestStatement(Model, *Tree)].Name + "\n";
  for (const Candidate &Option : Ranked)
    Text += fmt::format("  {} cost {:.0f}: {}{}\n",
                        &Option == Ranked.data() ? '*' : '-', Option.Cost,
                        Blockings[static_cast<int>(Option.Micro.Blocks)],
                        Option.Micro.describe());
  for (const NestConfig &Child : Children)
    Text += Child.describe(Model);
  return Text;
}

} // namespace accel::cpu
