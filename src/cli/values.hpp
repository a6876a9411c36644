// Reading an option's value as people type it.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string.hpp>
#include <charconv>
#include <cmath>
#include <functional>
#include <pgsandbox/units.hpp>
#include <stdexcept>
#include <vector>

namespace pgsandbox::cli {

using reader = std::function<void(const std::string&)>;

/// Thrown by a reader; the option's name is added on the way out.
struct bad_value : std::runtime_error {
  using runtime_error::runtime_error;
};

inline std::string folded(const std::string& text) { return boost::to_lower_copy(boost::trim_copy(text)); }

inline double number(const std::string& typed) {
  const auto text = boost::trim_copy(typed);
  double value = 0;
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (problem != std::errc{} || *end != '\0' || !std::isfinite(value)) throw bad_value{"is not a number"};
  return value;
}

inline seconds span(const std::string& text, bool may_be_zero = false) {
  const double value = number(text);
  if (value < 0 || (value == 0 && !may_be_zero)) throw bad_value{may_be_zero ? "is below 0" : "is not above 0"};
  return seconds{value};
}

inline std::size_t count(const std::string& text, std::size_t least, std::size_t most) {
  const double value = number(text);
  if (value != std::floor(value) || value < static_cast<double>(least) || value > static_cast<double>(most)) {
    throw bad_value{fmt::format("is not a whole number from {} to {}", least, most)};
  }
  return static_cast<std::size_t>(value);
}

/// The enumerator at the position of `text` among `names`.
template <class Enum>
Enum choice(const std::string& text, const std::vector<std::string_view>& names) {
  const auto found = std::ranges::find(names, folded(text));
  if (found == names.end()) throw bad_value{fmt::format("is not one of {}", fmt::join(names, ", "))};
  return static_cast<Enum>(found - names.begin());
}

inline reader text_into(std::string& target) {
  return [&target](const std::string& text) { target = text; };
}

/// For a name whose absence means something else, so that an unset shell variable does not pass for that.
inline reader name_into(std::string& target) {
  return [&target](const std::string& text) {
    if (folded(text).empty()) throw bad_value{"is not a name"};
    target = text;
  };
}

inline reader append_to(std::vector<std::string>& target) {
  return [&target](const std::string& text) { target.push_back(text); };
}

inline reader pair_into(string_map& target) {
  return [&target](const std::string& text) {
    const auto equals = text.find('=');
    const auto key = boost::trim_copy(text.substr(0, equals));
    if (equals == std::string::npos || key.empty()) throw bad_value{"is not of the form KEY=VALUE"};
    const auto [entry, is_new] = target.emplace(key, text.substr(equals + 1));
    if (!is_new && entry->second != text.substr(equals + 1)) throw bad_value{"gives a second value to " + key};
  };
}

}  // namespace pgsandbox::cli
