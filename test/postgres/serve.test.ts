import { once } from "node:events";
import type { AddressInfo } from "node:net";
import postgres from "postgres";
import { SMTPServer } from "smtp-server";
import { expect, onTestFinished, test } from "vitest";
import { withoutSecrets } from "../../src/base/secrets.js";
import { checkDatabaseUrl } from "../../src/cli/database.js";
import { createToken } from "../../src/store/tokens.js";
import { answering, eventually, json, order, subscriber } from "../service/delivery/support.js";
import { serve, tracings } from "../support/command.js";
import { createDatabase } from "../support/database.js";
import { succeeded } from "../support/service.js";

async function started(options: string[], env = {}) {
  const database = await createDatabase();
  const store = await database.open();
  const { id, token } = await createToken(store.db, { datasets: ["set"], created: new Date() });
  await store.close();
  const server = await serve({ ...database.env, ...env }, options);
  onTestFinished(() => server.stop().then(database.drop));
  const [dataset, headers] = [`${server.url}/datasets/set`, { authorization: `Bearer ${token}` }];
  const publish = (value: string) =>
    fetch(`${dataset}/releases?format=ntriples`, { method: "POST", headers, body: `<urn:x:a> <urn:x:b> "${value}" .` });
  await succeeded(publish("first"));
  const subscribe = (channel: string, address: string, as = {}) =>
    json(order(`${dataset}/subscriptions`, { channel, address }, as));
  return { database, server, id, token, dataset, headers, publish, subscribe };
}

const errorOf = (subscription: { id: string }) =>
  eventually(async () => (await json(subscription.id)).error ?? Promise.reject(new Error("It has not failed yet.")));

test("every wrong setting is named at once, and no password is repeated", async () => {
  const { code, stderr } = await tracings(
    ["serve", "--port", "0", "--host", "", "--base-url", "https://me:hunter2@example.org"],
    {
      DATABASE_URL: "postgres://me:12/hunter2@127.0.0.1/tracings",
      SMTP_URL: "smtp://me:12#hunter2@127.0.0.1",
      TRACINGS_LOG_LEVEL: "loud",
      TMPDIR: `${import.meta.dirname}/absent`,
      https_proxy: "socks5://me:hunter2@127.0.0.1",
      no_proxy: "example.org",
    },
  );
  expect([code, stderr.trim().split("\n").length]).toEqual([1, 7]);
  expect(stderr).toMatch(
    /--base-url.*\n--host.*\nDATABASE_URL.*%2F.*\nSMTP_URL.*%23.*\nTRACINGS_LOG_LEVEL.*\n.*TMPDIR.*\nHTTPS_PROXY/,
  );
  expect(stderr).not.toContain("hunter2");
});

test("DATABASE_URL may take any form that the driver reads", () => {
  for (const url of ["postgresql://me:p@ss@a,b:5433/db?sslmode=require", "postgres:///db?host=/run/postgresql"])
    expect(checkDatabaseUrl(url)).toBe(url);
  for (const url of ["host=a password=b", "mysql://a/db", '"postgres://a/db"'])
    expect(() => checkDatabaseUrl(url)).toThrow("DATABASE_URL is not an address such as");
});

test("a message loses its addresses, tokens and keys, and keeps the rest", () => {
  const [key, token] = ["9f".repeat(20), `tracings_${"A-_b".repeat(10)}xyz`];
  expect(
    withoutSecrets(`To <o'neil+x@bücher.example>, "a b"@example.org at smtps://u:p@host ${token} /lists/m${key}`),
  ).toBe("To <[email]>, [email] at [address] [secret] /lists/m[secret]");
  expect(withoutSecrets("connect ECONNREFUSED 127.0.0.1:5432")).toBe("connect ECONNREFUSED 127.0.0.1:5432");
});

test("the log is JSON that tells what happened; neither it, the metrics nor an error holds a secret", async () => {
  const smtp = new SMTPServer({
    disabledCommands: ["STARTTLS"],
    disableReverseLookup: true,
    allowInsecureAuth: true,
    onAuth: (_auth, _session, done) => done(null, { user: "me" }),
    onRcptTo: ({ address }, _session, done) => done(new Error(`No such user: ${address}`)),
  });
  await once(smtp.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => smtp.close());
  const { database, server, id, token, dataset, headers, publish, subscribe } = await started(["--allow-private"], {
    SMTP_URL: `smtp://me:smtp-password@127.0.0.1:${(smtp.server.address() as AddressInfo).port}`,
    MAIL_FROM: "sender@example.org",
    TRACINGS_LOG_LEVEL: "debug",
  });
  const [vouched, anonymous] = [await subscriber(answering(500)), await subscriber()];
  const subscriptions = [
    await subscribe("webhook", vouched.url, headers),
    await subscribe("webhook", anonymous.url),
    await subscribe("email", "reader@example.org"),
  ];
  await publish("second");
  const told = await Promise.all(subscriptions.map(errorOf));
  // --allow-private is for token holders.
  expect(told).toEqual(["answered 500", "private", "RCPT TO"].map((part) => expect.stringContaining(part)));
  expect(anonymous.requests).toEqual([]);

  const list = await json(fetch(`${server.url}/watchlists?dataset=set&wanted=Private heading`, { method: "POST" }));
  await succeeded(fetch(`${list.manage}/report`));
  await json(order(`${dataset}/crawls`, { source: `${vouched.url}?key=source-key`, kind: "dump" }, headers));
  const tell = async (request: Promise<Response>) => told.push(await (await request).text());
  await tell(fetch(`${dataset}/audit`, { headers: { authorization: `Bearer ${token}x` } }));
  await tell(order(`${dataset}/subscriptions`, { channel: "email", address: "reader@example.org, and more" }));
  await tell(fetch(`${server.url}/metrics`));

  // Queries now fail, with secrets among their parameters and in the database's own words.
  const sql = postgres(database.env.DATABASE_URL, { max: 1 });
  await sql`alter table subscriptions add constraint broken check (address::int > 0) not valid`;
  await sql`alter table tokens add constraint broken check (false) not valid`;
  await sql`alter table activities rename to gone`;
  await sql.end();
  await tell(order(`${dataset}/subscriptions`, { channel: "webhook", address: vouched.url }, headers));
  await tell(fetch(`${list.manage}/report?since=0`));
  await fetch(`${dataset}/export`)
    .then((response) => response.text())
    .catch(() => {});
  const { stderr } = await tracings(["token", "create", "set", "--label", "reader@example.org"], database.env);
  expect(stderr).toContain("broken");
  await server.stop();

  const log = await server.log;
  const lines = log
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  for (const line of [
    { level: "info", msg: "started", database: "postgresql" },
    { level: "info", route: "/datasets/:dataset/releases", dataset: "set", status: 201, by: `token ${id}` },
    { level: "debug", route: "/watchlists/:key/report", status: 200 },
    { level: "warn", route: "/datasets/:dataset/audit", status: 401 },
    { level: "warn", msg: "delivery failed", channel: "email" },
    { level: "warn", msg: "crawl failed", dataset: "set", point: 1 },
    { level: "error", error: expect.objectContaining({ code: "22P02" }) },
    { level: "error", error: expect.objectContaining({ message: 'relation "activities" does not exist' }) },
    { level: "info", msg: "stopped" },
  ])
    expect(lines).toContainEqual(expect.objectContaining(line));
  const keys = [list.manage, list.read, ...subscriptions.map(({ id }) => id)].map((url) => url.split("/").at(-1));
  const secrets = [token, ...keys, subscriptions[0].secret, database.env.DATABASE_URL];
  const everything = [log, stderr, ...told].join("\n").split("\n");
  for (const secret of [
    ...secrets,
    "reader@",
    "sender@",
    "smtp-password",
    "secret-path",
    "source-key",
    "Private",
    "params:",
  ])
    expect(everything.filter((line) => line.includes(secret))).toEqual([]);
});

test("--allow-private-callbacks lets anyone's callback be private, and no harvest", async () => {
  const { dataset, headers, subscribe } = await started(["--allow-private-callbacks"]);
  const callback = await subscriber();
  const { failure } = await json(order(`${dataset}/crawls`, { source: callback.url }, headers));
  expect([failure, callback.requests]).toEqual([expect.stringContaining("private"), []]);
  await subscribe("webhook", callback.url);
  await eventually(() => expect(callback.requests).toHaveLength(1));
});
