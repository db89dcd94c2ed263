// Words, quoted strings, numbers and expressions within one line of text.

#ifndef ACCEL_MAPPER_TEXT_SCANNER_H
#define ACCEL_MAPPER_TEXT_SCANNER_H

#include "accel/mapper/Expr.h"

#include <string>
#include <string_view>

namespace accel::text {

/// \p Text as one word: itself if that is safe, and otherwise in quotes, with
/// `\HH` for quotes, backslashes and bytes that are not printable ASCII.
std::string quote(std::string_view Text);

/// Consumes its text from the left. Malformed text throws a ParseError.
class Scanner {
public:
  explicit Scanner(std::string_view Text) : Rest(Text) {}

  /// Whether only blanks or a `#` comment are left.
  bool atEnd();
  /// Skips blanks, and then \p Token if it comes next.
  bool accept(std::string_view Token);
  void expect(std::string_view Token);
  void expectEnd();

  /// Reads what `quote` writes.
  std::string word();
  int64_t integer();
  /// Reads what Expr::str writes.
  Expr expression();

private:
  void skipBlanks();
  Expr primary();
  Expr binary(int LeastPrecedence);

  std::string_view Rest;
  unsigned Nesting = 0;
};

} // namespace accel::text

#endif
