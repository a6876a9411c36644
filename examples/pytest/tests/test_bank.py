import psycopg
import pytest
from bank import balances, transfer


# Each case commits, and each starts from the seed rows all the same.
@pytest.mark.parametrize("amount", [1, 60, 100])
def test_transfer_moves_money(database, amount):
    transfer(database, "ada", "bob", amount)
    assert balances(database) == {"ada": 100 - amount, "bob": amount}


def test_overdraft_changes_nothing(database):
    with pytest.raises(psycopg.errors.CheckViolation):
        transfer(database, "ada", "bob", 101)
    assert balances(database) == {"ada": 100, "bob": 0}
