// Regions and plans as text.

#ifndef ACCEL_MAPPER_TEXT_H
#define ACCEL_MAPPER_TEXT_H

#include "accel/mapper/Plan.h"
#include "accel/mapper/Region.h"

#include <stdexcept>
#include <string>
#include <string_view>

namespace accel {

struct ParseError : std::runtime_error {
  using runtime_error::runtime_error;
};

std::string printRegion(const Region &Input);

/// Reads what printRegion writes. Throws a ParseError that names the line.
Region parseRegion(isl::ctx Context, std::string_view Text);

std::string printProgram(const plan::Program &Built);
std::string printEntry(const Region &Input, const plan::Entry &OnEntry);
std::string printPlan(const Region &Input, const Plan &Output);

} // namespace accel

#endif
