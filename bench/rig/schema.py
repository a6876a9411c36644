"""A generated migration."""


def tables_sql(count: int) -> str:
    """Tables t1 to tN, with as many indexes."""
    return "".join(
        f"CREATE TABLE t{n} (id bigint NOT NULL, name text, created_at timestamptz DEFAULT now());\n"
        f"CREATE UNIQUE INDEX ON t{n} (id);\n"
        for n in range(1, count + 1)
    )
