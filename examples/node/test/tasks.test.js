import assert from "node:assert/strict";
import test from "node:test";
import { leaseDatabase } from "../lease.js";

const add = "INSERT INTO tasks (title) VALUES ('write') RETURNING id";

test("titles are unique", async (t) => {
  const db = await leaseDatabase(t);
  await db.query(add);
  await assert.rejects(db.query(add), { code: "23505" });
});

test("the first task is number one, whatever other tests committed", async (t) => {
  const db = await leaseDatabase(t);
  assert.deepEqual((await db.query(add)).rows, [{ id: 1 }]);
});
