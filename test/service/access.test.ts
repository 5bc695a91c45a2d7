import { afterAll, beforeAll, expect, test } from "vitest";
import { createApp } from "../../src/http/app.js";
import type { Service } from "../../src/http/service.js";
import { createOutbound } from "../../src/net/client.js";
import type { Store } from "../../src/store/store.js";
import { createDatabase } from "../support/database.js";
import { refusal } from "../support/feeds.js";
import { OWNER } from "../support/service.js";

let database: Awaited<ReturnType<typeof createDatabase>>;
let store: Store;
beforeAll(async () => void (store = await (database = await createDatabase()).open()));
afterAll(() => store.close().then(database.drop));

/** Requests to a service with these options, under a Host that no link may use. */
function client(options: Partial<Service> = {}) {
  const defaults = { baseUrl: "https://changes.example.org", ownerSecret: OWNER, report: console.error };
  const app = createApp({ store, clock: () => new Date(), outbound: createOutbound({}), ...defaults, ...options });
  return async (method: string, path: string, token?: string, body?: string) =>
    app.request(`http://wrong.example${path}`, {
      method,
      body,
      headers: token ? { authorization: `Bearer ${token}` } : {},
    });
}
const json = async (request: Promise<Response>) => JSON.parse(await (await request).text());
const publish = (send: ReturnType<typeof client>, name: string, token?: string) =>
  send("POST", `/datasets/${name}/releases?format=ntriples`, token, "<urn:x:a> <urn:x:b> <urn:x:c> .");

test("a token writes to its own datasets until it is revoked, and makes no tokens", async () => {
  const send = client();
  const { id, token } = await json(send("POST", "/tokens", OWNER, '{"datasets": ["mine"]}'));
  expect((await publish(send, "mine", token)).status).toBe(201);
  expect(await refusal(publish(send, "theirs", token))).toMatch(/^403 The token is not for the dataset “theirs”/);
  expect(await refusal(send("POST", "/tokens", token, '{"datasets": ["theirs"]}'))).toMatch(/^403 /);
  expect(await refusal(send("GET", "/tokens", token))).toMatch(/^403 /);
  const listed = await json(send("GET", "/tokens", OWNER));
  expect(Object.keys(listed[0]).sort()).toEqual(["created", "datasets", "expires", "id", "label", "revoked", "scopes"]);
  await send("DELETE", `/tokens/${id}`, OWNER);
  expect(await refusal(publish(send, "mine", token))).toMatch(/^401 .*revoked/);
});

test.each(["/changes", "/my%20changes/v1", "/datasets"])(
  "links start with a base URL that ends in %s",
  async (path) => {
    const baseUrl = `https://example.org${path}`;
    const send = client({ baseUrl });
    await publish(send, "based", OWNER);
    // A proxy may strip the path, or pass it on.
    for (const prefix of ["", path]) {
      const entry = await json(send("GET", `${prefix}/datasets/based/history`));
      expect(entry.first.id).toBe(`${baseUrl}/datasets/based/history/pages/1`);
      for (const rest of ["", "/", "/history/pages/1", "/recent/pages", "/baselines", "/releases"]) {
        const text = await (await send("GET", `${prefix}/datasets/based${rest}`)).text();
        expect(text).toContain(`"${baseUrl}/datasets/based`);
        expect(text).not.toContain("wrong.example");
      }
    }
  },
);

test("the OpenAPI document declares its path parameters and schemas", async () => {
  const document = await json(client()("GET", "/openapi.json"));
  expect(document).toMatchObject({ openapi: "3.1.0", servers: [{ url: "https://changes.example.org" }] });
  type Operation = { parameters: { name: string; in: string }[] };
  for (const [path, methods] of Object.entries<Record<string, Operation>>(document.paths))
    for (const { parameters } of Object.values(methods))
      expect(parameters.filter((each) => each.in === "path").map(({ name }) => `{${name}}`)).toEqual(
        path.match(/\{\w+\}/g) ?? [],
      );
  for (const [, reference] of JSON.stringify(document).matchAll(/"\$ref":"#\/([^"]*)"/g))
    expect(document).toHaveProperty(reference!.split("/"));
});

test("health is public and never cached", async () => {
  const response = await client()("GET", "/health");
  expect([await response.json(), response.headers.get("cache-control")]).toEqual([{ status: "ok" }, "no-store"]);
});
