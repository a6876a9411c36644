-- Every kind of object, grant and setting that a restricted role can make.
create schema app;
comment on schema app is 'ours';
create extension hstore;
create extension citext schema app;

create type app.mood as enum ('low', 'high');
create type app.pair as (a int, b text);
create type app.span as range (subtype = float8);
create domain app.positive as int not null default 1 check (value > 0);
create collation app.plain from "C";
create sequence app.ticket start 100 increment 5;

create table app.users (
  id int generated always as identity primary key,
  dropped int,
  name app.citext not null unique,
  state varchar(10) default 'new' check (state in ('new', 'old')),
  twice int generated always as (id * 2) stored,
  tags hstore,
  mood app.mood,
  seen timestamptz default '2020-01-01 00:00+00'
);
alter table app.users drop column dropped;
comment on column app.users.name is 'it''s unique';
create table app.notes (id serial primary key, author int references app.users on delete cascade, body text collate app.plain);
create index on app.notes (lower(body)) where author is not null;
create statistics app.notes_stats on id, author from app.notes;
create table app.events (at date, during app.span, exclude using gist (during with &&));
create table app.old_events () inherits (app.events);
create table app.logs (at int) partition by range (at);
create table app.logs_low partition of app.logs for values from (0) to (10);
create unlogged table public.scratch (p app.pair, n app.positive) with (fillfactor = 70);
create view app.names with (security_barrier) as select name from app.users;
create rule keep as on delete to app.events do instead nothing;

create function app.whoami() returns name language sql security definer set search_path = app as 'select current_user';
create function app.stamp() returns trigger language plpgsql as $$ begin new.body := upper(new.body); return new; end $$;
create trigger stamp before insert on app.notes for each row execute function app.stamp();
create procedure app.nothing() language sql as 'select 1';
create aggregate app.total (int) (sfunc = int4pl, stype = int, initcond = '0');
create function app.first(app.pair) returns int language sql immutable as 'select $1.a';
create cast (app.pair as int) with function app.first;
create operator app.=== (leftarg = int, rightarg = int, function = int4eq);
create conversion app.latin for 'LATIN1' to 'UTF8' from iso8859_1_to_utf8;
create text search dictionary app.words (template = simple);
create text search configuration app.search (copy = english);
alter text search configuration app.search alter mapping for asciiword with app.words;
set client_min_messages = error;
create publication changes for table app.notes;

insert into app.users (name) values ('Ada');
insert into app.notes (author, body) values (1, 'hello');
create materialized view app.counts as select count(*) from app.notes;
select lo_from_bytea(4242, 'large') \g /dev/null

alter table app.notes enable row level security, force row level security;
create policy mine on app.notes to current_user using (true);
create policy theirs on app.notes for select to pg_monitor, current_user using (author = 1);

grant usage on schema app to pg_monitor;
grant usage on schema public to current_user;
grant select on app.users to pg_monitor with grant option;
grant update (body) on app.notes to public;
grant usage on sequence app.ticket to public;
revoke truncate on app.users from current_user;
revoke execute on function app.whoami from public;
revoke usage on type app.mood from public;
alter default privileges revoke execute on functions from public;
alter default privileges grant usage on sequences to pg_monitor;
alter default privileges in schema app grant select on tables to pg_monitor with grant option;

alter database :"DBNAME" set search_path = app, "$user", public;
alter database :"DBNAME" set default_text_search_config = 'app.search';
alter database :"DBNAME" set timezone = 'Asia/Tokyo';
alter database :"DBNAME" connection limit 40;
comment on database :"DBNAME" is 'it''s $$ ours';
grant temporary on database :"DBNAME" to pg_monitor;
alter role current_user set work_mem = '7MB';
alter role current_user in database :"DBNAME" set statement_timeout = '90s';
