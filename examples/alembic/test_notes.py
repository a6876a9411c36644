import os

from sqlalchemy import create_engine, text


def test_the_first_note_is_number_one():
    with create_engine(os.environ["DATABASE_URL"]).begin() as connection:
        assert connection.scalar(text("INSERT INTO notes (body) VALUES ('hello') RETURNING id")) == 1
