// The story of one run, from its options to its result.
#include "run/run.hpp"

#include "base/errors.hpp"
#include "base/text.hpp"
#include "config/profile_rules.hpp"
#include "process/refusals.hpp"
#include "run/in_process.hpp"
#include "run/outcome.hpp"
#include "sandbox/private/log.hpp"
#include "templates/builder.hpp"

namespace pgsandbox {

using namespace std::chrono_literals;

task<session_result> run_session(context& context, session_options options, workload work) {
  run current{context, std::move(options)};
  if (!work.body) current.check([&] { check_command(work.command); });
  current.begin_server_log();
  const auto story = [&](sandbox& sandbox) -> task<> {
    co_await current.prepare(sandbox);
    co_await current.complete(sandbox, std::move(work));
  };
  co_await current.with_new_sandbox(story);
  co_return std::move(current.result);
}

task<session_result> run_on_existing(context& context, exec_options options) {
  session_options as_run;
  static_cast<server_options&>(as_run) = options;
  static_cast<command_options&>(as_run) = options;
  as_run.cleanup = cleanup_policy::keep;
  run current{context, std::move(as_run)};
  current.check([&] { check_command(options.command); });
  const workload work{options.command};
  const auto story = [&](sandbox& sandbox) -> task<> {
    check_connection_mode(options, sandbox.provider().rules(), context.settings->environment);
    co_await context.limit(sandbox.restore_login());
    co_await context.limit(sandbox.begin_use());
    if (options.as_setup_role) sandbox.act_as_setup_role();
    co_await current.complete(sandbox, work);
  };
  co_await current.with_existing_sandbox(options, story);
  co_return std::move(current.result);
}

// Checking, and connecting.

run::run(context& owner, session_options options)
    : commands(owner, options), context_(owner), options_(std::move(options)) {
  result.requested_extensions = folded_set(options_.extensions);
  result.cleanup.policy = options_.cleanup;
  if (!options_.setup.empty()) result.setup.emplace();
  if (options_.pool > 0) result.kept_leases.emplace();
  check([this] {
    check_surroundings(options_);
    if (options_.watch && (options_.pool == 0 || options_.template_inputs.empty())) {
      throw failure{errc::invalid_config, "--watch needs both --pool and --template-input",
                    "name the migrations, as in --template-input db/migrate, and take a lease for each test"};
    }
    if (options_.template_inputs.empty() || !options_.setup.empty()) return;
    throw failure{errc::invalid_template_input, "--template-input has no --setup to cache",
                  "add the command that migrates the database, as in --setup 'alembic upgrade head'"};
  });
}

void run::begin_server_log() {
  check([this] {
    if (!options_.server_log.empty() && context_.settings->profiles.empty())
      private_server::begin_log(options_.server_log);
  });
}

task<> run::with_new_sandbox(sandbox_user story) {
  co_await step(context_.limit(commands.find_other_databases()));
  co_await step(pgsandbox::with_new_sandbox(context_, options_, std::move(story)));
  result.warnings = context_.warnings;
}

task<> run::with_existing_sandbox(sandbox_selector selector, sandbox_user story) {
  owns_sandbox_ = false;
  co_await step(context_.limit(commands.find_other_databases()));
  co_await step(
      pgsandbox::with_existing_sandbox(context_, std::move(selector), std::move(story), selected::sandbox_or_lease));
  result.warnings = context_.warnings;
}

// Preparing: the sandbox, and set-up.

task<> run::prepare(sandbox& sandbox, sharing mode) {
  co_await step(prepare_sandbox(sandbox, commands, result, mode));
  co_await step(context_.limit(sandbox.switch_to_command_role()));
  if (!on_course()) result.from_template.reset();  // Nothing was hit or built.
}

task<> run::prepare_from(sandbox& sandbox, registry::record source) {
  const blueprint plan{.source = std::move(source), .source_is_held = true};
  co_await step(sandbox.create(plan));
  co_await step(sandbox.release_source());
  co_await step(context_.limit(sandbox.switch_to_command_role()));
}

task<> run::prepare_again(sandbox& another) {
  preparation_result unreported;
  unreported.setup.emplace();
  co_await prepare_sandbox(another, commands, unreported, sharing::none);
  co_await another.switch_to_command_role();
}

// Performing the work, with leases and maintenance beside it; then cleanup; and only then the last of the output.

task<> run::complete(sandbox& sandbox, workload work) {
  const auto body = [&](os::task_group& group) { return complete_in(group, sandbox, work); };
  if (const auto thrown = co_await os::attempt(os::with_task_group(body))) result.background_error = to_error(thrown);
  leases_.reset();
}

task<> run::complete_in(os::task_group& group, sandbox& sandbox, const workload& work) {
  co_await step(perform(group, sandbox, work));
  on_end();
  if (serving_leases_) {
    leases_->close(cleanup_due(sandbox));
    co_await serving_leases_->join();
    result.kept_leases = leases_->kept();
  }
  if (work.has_failed && result.command) passed = !work.has_failed() && (!leases_ || leases_->kept().empty());
  const bool missed = co_await missed_sandbox();
  const bool was_killed = !passed && sandbox.is_server_killed();
  co_await clean_up(sandbox);

  released_.set();
  if (maintenance_ && !result.cleanup.error)
    co_await os::finishes_within(30s, os::limited(maintenance_->join(), context_.stop->wait()));
  if (maintenance_) co_await maintenance_->cancel_and_join();
  if (supervisor_) {
    const auto thrown = co_await os::attempt(supervisor_->deliver_output());
    result.command = supervisor_->result();
    if (owns_sandbox_) result.hint = context_.reword(superuser_hint(*result.command, options_));
    if (thrown) std::rethrow_exception(thrown);
  }
  if (was_killed || sandbox.has_seen_crash())
    context_.warn("the server crashed during this run, which ended its sessions and emptied its unlogged tables");
  if (missed) context_.inform(fmt::format("the command never connected to its sandbox; {}", where_else));
}

task<> run::perform(os::task_group& group, sandbox& sandbox, const workload& work) {
  auto connection = sandbox.connection();
  if (options_.pool > 0) {
    leases_.emplace(sandbox, commands, [this](pgsandbox::sandbox& another) { return prepare_again(another); });
    connection.lease_socket = co_await leases_->open();
    serving_leases_ = group.spawn(leases_->run());
  }
  // Databases that the role makes and drops leave no trace, and `exec` may be after a kept lease.
  auto watched = sandbox.visited_database();
  if (!watched.empty()) watched = connection.database;
  if (owns_sandbox_ && !work.body && has_prompt_statistics(sandbox.admin().server()) &&
      (watched.empty() || !sandbox.record()->may_create_databases)) {
    co_await context_.limit(visits_.emplace(sandbox.admin(), watched).start());
  }
  context_.throw_if_interrupted();

  if (work.body) {
    maintenance_ = group.spawn(maintain(sandbox));
    auto tests = work.body(commands.as_seen_by_body(connection, sandbox.admin().server().client_programs));
    const auto timeout = work.has_failed ? std::nullopt : options_.timeout;
    result.command = co_await run_in_process(context_, timeout, std::move(tests));
    passed = result.command->passed() && !work.has_failed;  // That waits until the last `keep` has been read.
    co_return;
  }
  check_command(work.command);  // A partition's words may have left nothing of it.
  auto command = commands.invoke(work.command, connection, sandbox.admin().server().client_programs);
  command.measures_memory = work.measures_memory;
  for (const auto& [name, value] : work.variables) command.environment[name] = value;
  co_await start_command(group, std::move(command));
  maintenance_ = group.spawn(maintain(sandbox));
  co_await supervisor_->wait();
  passed = supervisor_->result().passed();
}

task<> run::start_command(os::task_group& group, invocation command) {
  try {
    co_await supervisor_.emplace(context_, options_).start(group, std::move(command));
  } catch (const std::system_error& problem) {
    supervisor_.reset();
    if (dynamic_cast<const os::launch_error*>(&problem) != nullptr) result.spawn_errno = problem.code().value();
    throw failure{errc::child_spawn_failed, problem.what(),
                  "the command runs with no shell, in --repo-path; check its name, PATH and execute permission, or "
                  "use: -- sh -c '...'"};
  }
}

/// It is for later runs, so its failure is not this one's.
task<> run::maintain(sandbox& sandbox) {
  try {
    if (owns_sandbox_) co_await sandbox.maintain(released_);
  } catch (const failure& problem) {
    context_.inform(fmt::format("could not sweep. {}", problem.what()));
  } catch (const std::system_error& problem) {
    context_.inform(fmt::format("could not sweep a folder. {}", problem.what()));
  }
}

task<bool> run::missed_sandbox() {
  if (!visits_ || !supervisor_ || !supervisor_->result().exit_code || (leases_ && leases_->was_used())) co_return false;
  std::optional<bool> connected;
  co_await os::attempt(os::limited(os::store_in(connected, visits_->saw_any()), os::sleep(1s)));
  co_return connected == false;
}

cleanup_step run::cleanup_due(const sandbox& sandbox) const {
  const bool our_fault = result.provision_error && result.provision_error->code != errc::setup_failed;
  if (owns_sandbox_ && (our_fault || result.interrupted_by || sandbox.record()->state == registry::state::creating)) {
    return decide_cleanup(options_.cleanup, run_ending::aborted);
  }
  return decide_cleanup(options_.cleanup, passed ? run_ending::passed : run_ending::failed);
}

task<> run::clean_up(sandbox& sandbox) {
  if (!sandbox.record()) co_return;
  const auto due = cleanup_due(sandbox);
  if (due == cleanup_step::retain) {
    result.cleanup = co_await sandbox.retain();
  } else {
    result.cleanup = co_await sandbox.remove();
  }
  result.cleanup.policy = options_.cleanup;
  if (due == cleanup_step::roll_back) result.cleanup.already_absent = false;
  if (due != cleanup_step::roll_back || result.cleanup.error) result.sandbox = sandbox.released_identity();
}

// Recording failures.

void run::check(const std::function<void()>& rule) {
  try {
    if (on_course()) rule();
  } catch (const std::exception&) {
    record_failure(std::current_exception());
  }
}

task<> run::step(task<> work) {
  if (!on_course()) co_return;
  if (const auto thrown = co_await os::attempt(std::move(work))) record_failure(thrown);
}

void run::record_failure(const std::exception_ptr& thrown) {
  auto cause = to_error(thrown);
  if (cause.code == errc::interrupted) {
    result.interrupted_by = context_.stop->signal();
  } else {
    record_error(result, std::move(cause));
  }
}

}  // namespace pgsandbox
