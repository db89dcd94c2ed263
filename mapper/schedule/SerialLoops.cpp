// Remarks that say why a loop of the source is not parallel, and what would
// help.
//
//   for (i) s += x[i];   =>   "... to allow that, add reduction(+: s)"

#include "schedule/Schedule.h"
#include "support/Isl.h"

#include <algorithm>
#include <set>

namespace accel {

static const char *clauseSpelling(Operator Op) {
  static constexpr const char *Names[] = {"+", "*",  "min", "max", "&",  "|",
                                          "^", "&&", "||",  "min", "max"};
  return Names[static_cast<int>(Op)];
}

/// How a clause names \p Updated. One range is enough for any rank, and is all
/// that a flat array can take.
static std::string itemFor(const Region &Model, const Array &Updated) {
  if (Updated.rank() > Updated.FreshDepth)
    return Updated.Spelling + "[0:length]";
  // A variable's address is spelled with '&', and a pointee's as the pointer
  // or the call that gives it.
  bool IsPointee =
      Updated.Spelling.ends_with("()") ||
      any_of(Model.Parameters, [&](const Parameter &Given) {
        return Given.Name == Updated.Base && Given.Spelling == Updated.Spelling;
      });
  return Updated.Spelling + (IsPointee ? "[0:1]" : "");
}

/// The clause that would let the updates of \p Blocking be reordered.
static std::string clauseFor(const Region &Model, const Dependence &Blocking) {
  const Array &Updated = Model.Arrays[Blocking.Array];
  Operator Op = Operator::Add;
  for (ReferenceId Id : referencesOf(Model, {Blocking.Source}, Blocking.Array))
    if (const std::optional<Update> &Made = lookUp(Model, Id).Reduction)
      Op = Made->Op;
  return std::string("reduction(") + clauseSpelling(Op) + ": " +
         itemFor(Model, Updated) + ")";
}

/// What would let the updates that keep \p Serial in order be reordered.
static std::string remedyFor(const Region &Model, const Loop &Serial,
                             const std::vector<const Dependence *> &Blocking) {
  std::set<std::string> Clauses;
  bool IsLocal = false;
  for (const Dependence *Dep : Blocking) {
    const Array &Updated = Model.Arrays[Dep->Array];
    if (Updated.Type == ScalarType::Opaque)
      return "accumulate in a plain variable, not in '" + Updated.Spelling +
             "', and name that in a reduction clause";
    IsLocal |= Updated.isLocal();
    Clauses.insert(clauseFor(Model, *Dep));
  }
  std::string Text;
  for (const std::string &Clause : Clauses)
    Text += " " + Clause;
  // The region's pragma cannot name what is declared after it.
  if (!IsLocal)
    return "add" + Text;
  bool InHelper = Serial.Where.File != Model.Where.File ||
                  Serial.Where.Line < Model.Where.Line ||
                  Serial.Where.Line > Model.LastLine;
  return std::string(InHelper ? "move this loop into the region and " : "") +
         "put '#pragma accel loop" + Text + "' before it";
}

std::vector<plan::Remark> explainSerialLoops(const Region &Model,
                                             const Dependences &All) {
  std::map<unsigned, std::vector<const Dependence *>> Carried;
  for (const Dependence &Dep : All)
    if (!Dep.Reorderable)
      for (unsigned Level : carryingLevels(Model, Dep))
        Carried[Model.Statements[Dep.Source].Loops[Level]].push_back(&Dep);

  std::vector<plan::Remark> Result;
  std::set<std::pair<unsigned, unsigned>> Seen;
  for (const auto &[Index, Blocking] : Carried) {
    const Loop &Serial = Model.Loops[Index];
    if (!Seen.emplace(Serial.Where.Line, Serial.Where.Column).second)
      continue;
    std::string Text =
        "the loop over '" + Serial.Spelling + "' keeps its order: ";
    auto Hard = std::ranges::find(Blocking, false, &Dependence::NeedsClause);
    if (Hard != Blocking.end()) {
      Text += "its iterations depend on each other through '" +
              Model.Arrays[(*Hard)->Array].Spelling + "'";
    } else {
      Text += "reordering could change the result; to allow that, " +
              remedyFor(Model, Serial, Blocking);
    }
    Result.push_back({plan::Remark::Kind::Missed, Serial.Where, Text});
  }
  return Result;
}

} // namespace accel
