#pragma once

#include <pgsandbox/error.hpp>
#include <string>
#include <string_view>

namespace pgsandbox::pg {

namespace sqlstate {
inline constexpr std::string_view foreign_key_violation = "23503";
inline constexpr std::string_view unique_violation = "23505";
inline constexpr std::string_view dependent_objects = "2BP01";
inline constexpr std::string_view no_such_database = "3D000";
inline constexpr std::string_view insufficient_privilege = "42501";
inline constexpr std::string_view no_such_object = "42704";
inline constexpr std::string_view wrong_object_type = "42809";
inline constexpr std::string_view no_such_table = "42P01";
inline constexpr std::string_view duplicate_database = "42P04";
inline constexpr std::string_view disk_full = "53100";
inline constexpr std::string_view too_many_connections = "53300";
inline constexpr std::string_view wrong_state = "55000";
inline constexpr std::string_view object_in_use = "55006";
inline constexpr std::string_view shut_down = "57P01";
inline constexpr std::string_view cannot_connect_now = "57P03";
inline constexpr std::string_view internal_error = "XX000";  // "tuple concurrently updated" among others.
}  // namespace sqlstate

class error : public failure {
 public:
  /// `state` is empty if the server did not answer.
  static error from_connecting(std::string state, const std::string& message);
  static error from_query(std::string state, const std::string& message, bool connection_lost);

  /// The same error, with a cause that the server could not give.
  error explained(std::string_view reason, std::string hint) const;

  bool is(std::string_view state) const noexcept { return state_ == state; }
  bool has_state() const noexcept { return !state_.empty(); }
  bool is_shortage() const noexcept { return state_.starts_with("53"); }
  bool is_connection_failure() const noexcept { return cause().code == errc::postgres_connection_failed; }

 private:
  error(errc code, std::string state, std::string message, std::string hint)
      : failure(code, std::move(message), std::move(hint)), state_(std::move(state)) {}

  std::string state_;
};

}  // namespace pgsandbox::pg
