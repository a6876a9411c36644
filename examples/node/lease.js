import { once } from "node:events";
import net from "node:net";
import readline from "node:readline";
import pg from "pg";

// Connects to a database that is the test's own until it ends.
export async function leaseDatabase(t) {
  const lease = net.connect(process.env.PGSANDBOX_LEASE_SOCKET);
  const [line] = await once(readline.createInterface({ input: lease }), "line");
  const reply = JSON.parse(line);
  if (reply.error) throw new Error(reply.message);
  const client = new pg.Client({ database: reply.databaseName });
  t.after(() => client.end().finally(() => lease.destroy()));
  await client.connect();
  return client;
}
