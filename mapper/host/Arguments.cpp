// What a kernel is passed: exactly what its body uses.

#include "host/Arguments.h"

#include "host/Kernels.h"

#include <algorithm>
#include <map>
#include <set>

namespace accel {

using namespace plan;

namespace {
/// Collects the free variables and buffers of a kernel's body.
class Uses {
public:
  explicit Uses(const Region &Model) : Model(Model) {}

  std::set<std::string> Variables;
  /// Whether each is written.
  std::map<std::string, bool> Buffers;
  /// The variables and buffers in scope.
  std::vector<std::string> Defined;

  void use(const Expr &Value) {
    std::set<std::string> Names;
    Value.collectVariables(Names);
    for (const std::string &Name : Names)
      if (isFree(Name))
        Variables.insert(Name);
  }

  void use(const Block &Body, const std::string &Counter = {}) {
    size_t Outer = Defined.size();
    Defined.push_back(Counter);
    for (const Node &Each : Body)
      std::visit(*this, Each);
    Defined.resize(Outer);
  }

  void operator()(const For &N) {
    use(N.Begin + N.End + N.Step);
    use(N.Body, N.Variable);
  }
  void operator()(const Lanes &N) { use(N.Body, N.Variable); }
  void operator()(const If &N) {
    use(N.Condition);
    use(N.Then);
    use(N.Else);
  }
  void operator()(const Let &N) {
    use(N.Value);
    Defined.push_back(N.Variable);
  }
  void operator()(const Allocate &N) { Defined.push_back(N.Storage.Name); }
  void operator()(const Call &N) {
    const Statement &Called =
        *std::ranges::find(Model.Statements, N.Statement, &Statement::Name);
    for (const Expr &Operand : N.Operands)
      use(Operand);
    for (size_t R = 0; R < N.References.size(); ++R)
      use(N.References[R],
          R == Called.References.size() || Called.References[R].Writes);
  }
  void operator()(const Copy &N) {
    use(N.To, true);
    use(N.From, false);
  }
  void operator()(const Reset &N) { use(N.To, true); }
  void operator()(const Combine &N) {
    use(N.To, true);
    use(N.From, false);
  }
  void operator()(const WarpReduce &N) { use(N.Each, true); }
  void operator()(const Mma &N) {
    use(N.Sum, true);
    use(N.Left, false);
    use(N.Right, false);
  }
  void operator()(const AwaitCopies &) {}
  void operator()(const Barrier &) {}
  void operator()(const Launch &) {}

private:
  bool isFree(const std::string &Name) const {
    return std::ranges::find(Defined, Name) == Defined.end();
  }

  void use(const Address &Place, bool Written) {
    use(Place.Offset);
    if (isFree(Place.Buffer))
      Buffers[Place.Buffer] |= Written;
  }

  void use(const Accumulator &Each, bool Written) {
    use(Each.Value, Written);
    if (Each.Position)
      use(*Each.Position, Written);
  }

  const Region &Model;
};
} // namespace

std::vector<Argument> chooseArguments(const Region &Model, const Kernel &Built,
                                      const std::vector<Buffer> &Constants) {
  Uses Found(Model);
  for (const auto &Builtins : {BlockIndex, GridSize, ThreadIndex})
    Found.Defined.insert(Found.Defined.end(), Builtins.begin(), Builtins.end());
  for (const Buffer &Each : Constants)
    Found.Defined.push_back(Each.Name);
  for (const Buffer &Each : Built.Shared) {
    Found.use(Each.Bytes);
    Found.Defined.push_back(Each.Name);
  }
  Found.use(Built.Body);

  std::vector<Argument> Result;
  for (const auto &[Name, Written] : Found.Buffers) {
    auto Source = std::ranges::find(Model.Arrays, Name, &Array::Name);
    if (Source != Model.Arrays.end() &&
        isPassedByValue(Model, Source - Model.Arrays.begin()))
      Result.push_back({Name, Argument::Kind::Value, false,
                        Source->ElementBytes, Source->Alignment});
    else
      Result.push_back({Name, Argument::Kind::Pointer, Written});
  }
  for (const std::string &Name : Found.Variables)
    if (!Found.Buffers.contains(Name))
      Result.push_back({Name, Argument::Kind::Integer});
  return Result;
}

} // namespace accel
