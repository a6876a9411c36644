CREATE TABLE stock (
    product text PRIMARY KEY,
    units integer NOT NULL CHECK (units >= 0)
);

CREATE TABLE orders (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    product text NOT NULL REFERENCES stock
);

INSERT INTO stock VALUES ('tea', 1);
