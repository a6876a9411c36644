-- What a test would notice about a database that everything.sql has run in.
select count(*), min(body) from notes;
select whoami() = current_user, nextval('ticket'), lo_get(4242), (table counts);
select name, setting from pg_settings where source in ('database', 'user', 'database user') order by 1;
select shobj_description(oid, 'pg_database'), datconnlimit, datacl from pg_database where datname = current_database();
insert into users (name) values ('ADA') on conflict do nothing returning id;
create table later (id serial);
create function later() returns int language sql as 'select 1';
select relname, relacl from pg_class where relname like 'later%' order by 1;
select proacl from pg_proc where proname = 'later';
alter table users add column more int;
alter type mood add value 'middle';
drop publication changes;
drop extension hstore cascade;
drop schema app cascade;
select 'done';
