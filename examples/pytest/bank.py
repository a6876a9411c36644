import psycopg


def transfer(database: psycopg.Connection, source: str, target: str, amount: int) -> None:
    with database.transaction():
        database.execute("UPDATE accounts SET balance = balance + %s WHERE name = %s", [amount, target])
        database.execute("UPDATE accounts SET balance = balance - %s WHERE name = %s", [amount, source])


def balances(database: psycopg.Connection) -> dict[str, int]:
    return dict(database.execute("SELECT name, balance FROM accounts").fetchall())
