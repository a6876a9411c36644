#pragma once

#include "support/site.hpp"

namespace test {

/// A home with one cached template.
struct slot_site : fresh_site {
  slot_site() {
    write("schema.sql", R"(
        create table items(id serial primary key, name text); insert into items(name) values ('a'), ('b');
        create table fixed as select 1 as n; create unlogged table scratch(n int);)");
    CHECK_EXIT(run(cached, "true"), 0);
  }

  fs::path images() const { return db.folder() / "data/pgsandbox/images"; }

  /// The names of the files in which a free working copy is not its image.
  std::string differences() const {
    return shell(fmt::format("for copy in {}/*/free/*; do [ -e $copy ] || continue; "
                             "diff -rq $copy/files $copy/../../files; done 2>&1",
                             images().string()))
        .out;
  }

  std::string free_slots() const { return registry("SELECT count(*) FROM pgsandbox.objects WHERE state = 'free'"); }
  std::string role_oid(const words& options) const { return query(options, "select current_user::regrole::oid"); }

  words cached{"--setup", "psql -Xqf schema.sql", "--template-input", "schema.sql"};
};

}  // namespace test
