import { sql } from "drizzle-orm";
import { beforeAll, describe, expect, test } from "vitest";
import { createApp } from "../../src/http/app.js";
import type { Service } from "../../src/http/service.js";
import { createOutbound } from "../../src/net/client.js";
import { DEFAULT_SCOPES } from "../../src/store/schema/tokens.js";
import type { Store } from "../../src/store/store.js";
import { keepingMailer } from "../../src/subscriptions/delivery/mailer.js";
import { createDatabase } from "../support/database.js";
import { refusal } from "../support/feeds.js";
import { OWNER, succeeded } from "../support/service.js";

/* No jobs run here, so nothing but a request changes the database. */

const BASE = "https://changes.example.org";
const START = new Date("2030-01-01T00:00:00Z");
let [store, now] = [undefined as unknown as Store, START];
let send: ReturnType<typeof client>;

function client(options: Partial<Service> = {}) {
  const outbound = createOutbound({ resolve: () => Promise.reject(new Error("tests look up no names")) });
  // Event streams end at once.
  const parts = { outbound, stopping: AbortSignal.abort(), mailer: keepingMailer(() => {}), report: console.error };
  const app = createApp({ ...parts, store, clock: () => now, baseUrl: BASE, ownerSecret: OWNER, ...options });
  return async (method: string, path: string, token?: string, body?: string, headers = {}) =>
    app.request(new URL(path, BASE), {
      method,
      body,
      headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers },
    });
}

const json = async (request: Promise<Response>) => JSON.parse(await succeeded(request));
const askToken = (order: object) => send("POST", "/tokens", OWNER, JSON.stringify(order));
const tokenFor = (order: object): Promise<{ id: string; token: string; expires: string }> => json(askToken(order));
const publish = (name: string, token: string, value = "c") =>
  send("POST", `/datasets/${name}/releases?format=ntriples`, token, `<urn:x:a> <urn:x:b> "${value}" .`);

beforeAll(async () => {
  const database = await createDatabase();
  store = await database.open();
  send = client();
  return () => store.close().then(database.drop);
});

describe("every operation in the OpenAPI document", () => {
  type Operation = { method: string; path: string; scope?: string };
  /** Anyone may do these. They store nothing, or only a new list or an unconfirmed subscription. */
  const OPEN = ["/hub", "/watchlists", "/datasets/{dataset}/subscriptions"];
  const STORE_NOTHING = ["/validate", "/datasets/{dataset}/report", "/datasets/{dataset}/rewrite"];
  const PRIVATE = ["Private title", "Private heading", "reader@example.org", "secret-path", "Private label"];
  let operations: Operation[];
  let keys: { manage: string; read: string; subscription: string };

  const at = (path: string, key = "1", dataset = "mine") =>
    path
      .replace("{dataset}", dataset)
      .replace("{key}", key)
      .replace(/\{\w+\}/g, "1");

  async function everyRow() {
    const rows = sql`query_to_xml(format('select * from %I', tablename), true, true, '')::text`;
    return store.db.select({ rows }).from(sql`(select * from pg_tables where schemaname = 'public' order by 2) tables`);
  }

  beforeAll(async () => {
    const { paths } = await json(send("GET", "/openapi.json"));
    operations = Object.entries<Record<string, { security: { token: string[] }[] }>>(paths).flatMap(([path, methods]) =>
      Object.entries(methods).map(([method, { security }]) => ({
        method: method.toUpperCase(),
        path,
        scope: security[0]?.token[0],
      })),
    );
    await publish("mine", (await tokenFor({ datasets: ["mine"], label: "Private label" })).token);
    const list = await json(send("POST", "/watchlists?dataset=mine&title=Private title&wanted=Private heading"));
    const subscribe = (path: string, channel: string, address: string) =>
      json(send("POST", `${path}/subscriptions`, undefined, JSON.stringify({ channel, address })));
    const { id } = await subscribe(list.manage, "email", "reader@example.org");
    await subscribe("/datasets/mine", "webhook", "https://example.org/secret-path");
    const [manage, read, subscription] = [list.manage, list.read, id].map((url) => url.split("/").at(-1));
    keys = { manage, read, subscription };
  });

  test("that writes needs a token or a secret address, but for a known few, and a read-only server refuses it", async () => {
    const writes = operations.filter(({ method }) => method !== "GET");
    const open = writes.filter(({ path, scope }) => !scope && !path.includes("{key}"));
    expect(open.map(({ path }) => path).sort()).toEqual([...OPEN, ...STORE_NOTHING].sort());
    const readOnly = client({ readOnly: true });
    for (const { method, path } of writes.filter(({ path }) => !STORE_NOTHING.includes(path)))
      expect(await refusal(readOnly(method, at(path, keys.manage), OWNER))).toBe("403 This server is read-only.");
  });

  test("with a scope refuses every token but the right one, and changes nothing", async () => {
    const [expired, revoked] = [
      await tokenFor({ scopes: ["operate"], expires: "1h" }),
      await tokenFor({ scopes: ["operate"] }),
    ];
    await send("DELETE", `/tokens/${revoked.id}`, OWNER);
    now = new Date(expired.expires);
    const elsewhere = await tokenFor({ datasets: ["theirs"] });
    const lacking: Record<string, { token: string }> = { owner: await tokenFor({ scopes: ["operate"] }) };
    for (const scope of [...DEFAULT_SCOPES, "operate"])
      lacking[scope] = await tokenFor({ datasets: ["mine"], scopes: DEFAULT_SCOPES.filter((each) => each !== scope) });
    const guarded = operations.filter(({ scope }) => scope);
    expect(guarded.length).toBeGreaterThan(25);

    const [before, ownerless] = [await everyRow(), client({ ownerSecret: undefined })];
    for (const { method, path, scope } of guarded) {
      const statuses = async (...tokens: (string | undefined)[]) => {
        const responses = await Promise.all(tokens.map((token) => ownerless(method, at(path), token)));
        return `${method} ${path} ${[...new Set(responses.map(({ status }) => status))]}`;
      };
      expect(await statuses(undefined, "undefined", keys.manage, expired.token, revoked.token)).toMatch(/ 401$/);
      const others = path.includes("{dataset}") ? [elsewhere.token] : [];
      expect(await statuses(lacking[scope!]!.token, ...others)).toMatch(/ 403$/);
    }
    expect(await everyRow()).toEqual(before);

    for (const { method, path, scope } of guarded.filter(({ scope }) => scope !== "owner")) {
      const { token } = await tokenFor({ scopes: [scope], datasets: scope === "operate" ? [] : ["spare"] });
      const response = await send(method, at(path, "1", "spare"), token);
      await response.arrayBuffer();
      expect(`${method} ${path} ${response.status}`).not.toMatch(/ (401|403|5..)$/);
    }
  });

  test("with a secret address opens to that alone, whatever the token, and a list's reading key writes nothing", async () => {
    const before = await everyRow();
    for (const { method, path } of operations.filter(({ path }) => path.includes("{key}"))) {
      const isList = path.startsWith("/watchlists");
      const right = isList ? keys.manage : keys.subscription;
      const wrong = ["1", right.slice(0, -1), isList ? keys.subscription : keys.manage];
      for (const key of wrong)
        for (const accept of ["*/*", "text/html"]) {
          const { status } = await send(method, at(path, key), OWNER, undefined, { accept, origin: BASE });
          expect(`${method} ${path} ${key} ${status}`).toMatch(/ 404$/);
        }
      if (isList && method !== "GET")
        expect([path, (await send(method, at(path, keys.read))).status]).toEqual([path, 403]);
    }
    expect(await everyRow()).toEqual(before);
    for (const key of [keys.manage, keys.read]) await succeeded(send("GET", `/watchlists/${key}/report`));
  });

  test("that anyone may read tells nothing of a list, a subscriber or a token", async () => {
    const secret = new RegExp([...PRIVATE, ...Object.values(keys)].join("|"));
    // The mail that this test's mailer keeps would be shown there, as in the demo.
    const reads = operations.filter(({ method, scope, path }) => method === "GET" && !scope && path !== "/mail");
    for (const { path } of reads)
      for (const accept of ["*/*", "text/html"]) {
        const response = await send("GET", at(path), undefined, undefined, { accept });
        expect(`${path} ${await response.text()}`).not.toMatch(secret);
      }
    for (const method of ["GET", "PATCH"])
      for (const rest of ["/report", "/mistyped"].slice(method === "GET" ? 1 : 0))
        expect(await refusal(send(method, `/watchlists/${keys.manage}${rest}`))).not.toMatch(secret);
  });
});

test.each([
  ["90d", "2030-04-01T00:00:00.000Z"],
  [" 12 Hours", "2030-01-01T12:00:00.000Z"],
  ["2030-06-30", "2030-06-30T23:59:59.999Z"],
  ["2030-06-30T12:00+02:00", "2030-06-30T10:00:00.000Z"],
])("a token that expires “%s” works until %s", async (expires, end) => {
  now = START;
  const { token } = await tokenFor({ datasets: ["timed"], expires });
  now = new Date(Date.parse(end) - 1);
  await succeeded(publish("timed", token));
  now = new Date(end);
  expect(await refusal(publish("timed", token))).toBe(`401 The token expired at ${end}.`);
});

test.each([
  [{ datasets: ["a"], expires: "2020-01-01" }, "not in the future"],
  [{ datasets: ["a"], expires: "30/06/2031" }, "is not a date"],
  [{ datasets: ["a"], expires: "90" }, "is not a duration"],
  [{ datasets: ["a"], scopes: ["write"] }, "publish"],
  [{ datasets: ["a"], scopes: ["operate"] }, "reaches every dataset"],
  [{}, "Name the datasets"],
])("the token %j is refused", async (order, cause) => {
  expect(await refusal(askToken(order))).toMatch(new RegExp(`^4.. .*${cause}`));
});

test("a browser has its token's scopes, until the token expires or is revoked", async () => {
  const order = { datasets: ["desk"], scopes: ["publish"], expires: "1h" };
  const [timed, revoked] = [await tokenFor(order), await tokenFor(order)];
  const headers = { origin: BASE, "content-type": "application/x-www-form-urlencoded" };
  const signIn = (token: string) => send("POST", "/publishing", undefined, `token=${token}`, headers);
  const [first, second] = await Promise.all(
    [timed, revoked].map(async ({ token }) => (await signIn(token)).headers.get("set-cookie")!.split(";")[0]),
  );
  const page = async (cookie?: string, path = "") =>
    (await send("GET", `/publishing/desk${path}`, undefined, undefined, { cookie, accept: "text/html" })).text();
  for (const cookie of [first, second]) expect(await page(cookie)).toContain("/publishing/desk/retire");
  expect(await page(first)).not.toContain("/publishing/desk/settings");
  expect(await page(first, "/settings")).toContain("lacks the scope “manage”");

  await send("DELETE", `/tokens/${revoked.id}`, OWNER);
  expect(await page(second)).toContain("Sign in to publish");
  now = new Date(timed.expires);
  expect(await page(first)).toContain("Sign in to publish");
  expect((await signIn(timed.token)).status).toBe(403);
});

test("where lists need a token, one for lists alone makes them, and one for publishing does not", async () => {
  const strict = client({ listsNeedToken: true });
  await publish("listed", OWNER);
  const statusWith = async (order: object) =>
    (await strict("POST", "/watchlists?dataset=listed&wanted=Tides", (await tokenFor(order)).token)).status;
  expect(await statusWith({ scopes: ["lists"] })).toBe(201);
  expect(await statusWith({ scopes: ["publish"], datasets: ["listed"] })).toBe(401);
});

test("the audit names who published each release, also by a token that has been revoked", async () => {
  const { id, token } = await tokenFor({ datasets: ["audited"], label: "Nightly" });
  await publish("audited", OWNER, "first");
  await publish("audited", token, "second");
  await succeeded(
    send("PUT", "/datasets/audited/entity?iri=urn:x:d", token, "<> <urn:x:b> 1 .", { "content-type": "text/turtle" }),
  );
  await send("DELETE", `/tokens/${id}`, OWNER);
  const byToken = { by: "token", token: { id, label: "Nightly" }, seconds: expect.any(Number) };
  expect((await json(send("GET", "/datasets/audited/audit", OWNER))).releases).toMatchObject([
    { number: 1, by: "operator" },
    byToken,
    byToken,
  ]);
  expect(await succeeded(send("GET", "/datasets/audited/releases"))).not.toContain(id);
});
