#pragma once

#include <fmt/format.h>

#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Statements travel as text, several to a round trip, so values cannot be parameters. `sql` quotes every argument by
// its type instead, and only a `fragment` passes as it is.
namespace pgsandbox::pg {

struct fragment {
  std::string text;

  fragment& operator+=(const fragment& more) {
    text += more.text;
    return *this;
  }
};

/// A quoted identifier.
fragment name(std::string_view identifier);

/// SQL that stands in our source.
template <std::size_t Size>
fragment raw(const char (&text)[Size]) {  // NOLINT(*-avoid-c-arrays): only a literal may pass.
  return {text};
}

std::string quote_text(std::string_view text);

template <class T>
std::string quote(const T& value) {
  if constexpr (std::same_as<T, fragment>) {
    return value.text;
  } else if constexpr (std::is_arithmetic_v<T>) {
    return fmt::to_string(value);
  } else if constexpr (requires { value.has_value(); }) {
    return value ? quote(*value) : "NULL";
  } else {
    return quote_text(value);
  }
}

template <class>
using quoted = std::string;

template <class... Values>
fragment sql(fmt::format_string<quoted<Values>...> pattern, const Values&... values) {
  return {fmt::format(pattern, quote(values)...)};
}

/// Hands a value to the DO blocks of this transaction, as `current_setting('pgsandbox.<key>')`. Put into a block's
/// body instead, it could end the dollar quote.
fragment bind(std::string_view key, std::string_view value);

}  // namespace pgsandbox::pg
