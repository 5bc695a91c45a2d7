// The limits that serving is measured against: Hono and the driver, with none of the service's work.
import { Buffer } from "node:buffer";
import process from "node:process";
import { serve } from "@hono/node-server";
import { Hono } from "hono";
import postgres from "postgres";

const sql = postgres(process.env.DATABASE_URL);
const held = new Map();
const app = new Hono();

async function range(first) {
  const rows = await sql`select text from bare where id >= ${first} and id < ${first + 100} order by id`;
  return rows.map(({ text }) => text).join("");
}

app.get("/memory/:id", (c) => {
  const id = Number(c.req.param("id"));
  if (held.has(id)) return c.body(held.get(id));
  return range(id).then((text) => c.body(held.set(id, Buffer.from(text)).get(id)));
});
app.get("/range/:id", async (c) => c.body(await range(Number(c.req.param("id")))));
app.get("/row/:id", async (c) => {
  const [row] = await sql`select text from bare where id = ${c.req.param("id")}`;
  return c.body(row.text);
});
app.put("/write", async (c) => {
  const text = await c.req.text();
  await sql.begin(async (sql) => {
    await sql`select pg_advisory_xact_lock(1)`;
    await sql`insert into bare_writes values (${text})`;
  });
  return c.body(null, 204);
});
serve({ fetch: app.fetch, hostname: "127.0.0.1", port: 0 }, ({ port }) =>
  process.stdout.write(`http://127.0.0.1:${port}`),
);
