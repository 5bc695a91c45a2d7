import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { SMTPServer } from "smtp-server";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { createDatabase, scratchFolder } from "../support/database.js";
import { succeeded } from "../support/service.js";
import { isInstalled } from "../support/tools.js";
import { EARLIER, FILES, TODAY } from "./files.js";
import { CHECKOUT, compile, environmentIn, expectServing, hasShell, install, runIn, seedIn } from "./installing.js";
import { blocksOf, commandsOf, PAGES } from "./pages.js";
import { LOCAL_ADDRESS, type Place, type } from "./shell.js";
import { portOf, startWeb } from "./web.js";

const SERVICE = "https://changes.example.org";

/** They act on a checkout or on the whole machine. CI itself, and the installs in this folder, do what they do. */
const NPM = /^(\w+=\S* )*npm /;

/** Commands that go on until they are stopped, with what each prints once it works. */
const ENDLESS: [command: RegExp, sign: RegExp][] = [
  [/tracings serve/, /Serving at/],
  [/tracings sync .*--follow/, /sequence/],
  [/tracings watch/, /Watching/],
  [/^curl -N/, /^< HTTP\S+ 200/m],
];

/** What a page with such a command takes for granted in the reader's own database. */
const GIVEN: [command: RegExp, first: string[]][] = [
  [/tracings backup/, ["tracings publish subjects today.ttl"]],
  [/tracings rewrite physh/, ["tracings publish physh 2025.ttl.gz", "tracings publish physh today.ttl"]],
];

test("the manual's commands are all in blocks marked sh", () => {
  const unmarked = PAGES.flatMap((page) => blocksOf(page)).filter(
    ({ language, text, leftOut }) => language !== "sh" && !leftOut && /^(\$ )?(npx |tracings [a-z]|curl )/m.test(text),
  );
  expect(unmarked).toEqual([]);
});

const hasTools = hasShell && ["curl", "openssl", "yaz-marcdump"].every(isInstalled);

describe.skipIf(!hasTools)("the packed package (needs bash, curl, openssl and yaz)", () => {
  let [scratch, folder, origin] = ["", "", ""];
  let web: Awaited<ReturnType<typeof startWeb>>;
  let env: NodeJS.ProcessEnv;
  const endings: (() => unknown)[] = [];
  afterAll(async () => {
    for (const end of endings.reverse()) await end();
  });

  beforeAll(async () => {
    scratch = scratchFolder();
    endings.push(() => rmSync(scratch, { recursive: true }));
    mkdirSync((folder = join(scratch, "an empty folder")));
    const tarball = (await runIn(CHECKOUT, "npm", ["pack", "--silent", "--pack-destination", scratch])).trim();
    await install(folder, join(scratch, tarball));

    web = await startWeb(scratch, () => Number(new URL(origin).port));
    const smtp = new SMTPServer({ authOptional: true, disabledCommands: ["STARTTLS"], disableReverseLookup: true });
    endings.push(web.close, () => smtp.close());
    const mail = { SMTP_URL: `smtp://127.0.0.1:${await portOf(smtp.server)}`, MAIL_FROM: "changes@example.org" };
    writeFileSync(join(scratch, ".curlrc"), "fail-with-body\nsilent\nshow-error\n");
    const homes = { CURL_HOME: scratch, XDG_CACHE_HOME: scratch, XDG_STATE_HOME: scratch };
    env = { ...environmentIn(folder), ...web.env, ...homes, npm_config_offline: "true" };

    const place = { cwd: folder, env: { ...env, ...mail } };
    const server = type(
      `tracings serve --port 0 --base-url ${SERVICE} --allow-private --allow-private-callbacks`,
      place,
    );
    endings.push(server.stop);
    origin = await server.printed(LOCAL_ADDRESS);
    await runIn(folder, "tracings", ["publish", "names", seedIn(folder, "2024-02-12.ttl")]);
    const { token } = JSON.parse(await type("tracings token create subjects --json", place).ended());
    const post = (path: string, body: string) =>
      succeeded(fetch(origin + path, { method: "POST", body, headers: { authorization: `Bearer ${token}` } }));
    await post("/datasets/subjects/releases?format=turtle&date=2025-01-15", EARLIER);
    await post("/datasets/subjects/releases?format=turtle", TODAY);
    const key = JSON.parse(await post("/watchlists?dataset=subjects", "Milk"))
      .manage.split("/")
      .at(-1);
    Object.assign(env, { BASE: SERVICE, SERVER: SERVICE, TOKEN: token, TRACINGS_TOKEN: token, MANAGING_KEY: key });
  }, 600_000);

  test("serves the seed that it published into an embedded database", async () => {
    expect(readdirSync(seedIn(folder, "."))).toEqual(readdirSync(join(CHECKOUT, "seed")));
    await expectServing(origin, "names");
  });

  test("compiles and runs the manual's program", async () => {
    await compile(folder, blocksOf("docs/replicas.md", "ts")[0]!.text.replace("4700", "0"));
    expect(await type("node consumer.js", { cwd: folder, env }).ended()).toContain("Create");
    expect(readFileSync(join(folder, "subjects.nt"), "utf8")).toBe(
      await succeeded(fetch(`${origin}/datasets/subjects/export`)),
    );
  });

  /** All that differs from the page. */
  async function adapted(command: string, place: Place, port: number) {
    if (command.endsWith("token revoke ID")) {
      const [{ id }] = JSON.parse(await type("tracings token list --json", place).ended());
      return command.replace("ID", id);
    }
    return (
      command
        .replace(/ URL /, ` ${SERVICE}/datasets/subjects `)
        .replace("http://localhost:3030/ds/update", web.triplestore.url)
        .replace("127.0.0.1:8080", `127.0.0.1:${port}`)
        .replace("tracings serve", `$& --port ${port}`)
        .replace(/^tracings .* --data /, "DATABASE_URL= $&")
        .replace(/^curl -N/, "$& --verbose")
        // The hosts of the examples are on loopback here.
        .replace(/tracings harvest .*/, "$& --allow-private")
        .replace(/^curl .*\/validate\?url=.*/, '$& -H "Authorization: Bearer $TOKEN"')
    );
  }

  const runnable = (page: string) => commandsOf(page).filter((command) => !NPM.test(command));

  test.each(PAGES.filter((page) => runnable(page).length > 0))("runs the commands of %s", async (page) => {
    const [database, cwd, probe] = [await createDatabase(), mkdtempSync(join(folder, "page-")), createServer()];
    onTestFinished(database.drop);
    const port = await portOf(probe);
    await once(probe.close(), "close");
    for (const [name, content] of Object.entries(FILES)) writeFileSync(join(cwd, name), content);
    const place = { cwd, env: { ...env, ...database.env } };

    const commands = runnable(page);
    const given = GIVEN.flatMap(([pattern, first]) => (commands.some((each) => pattern.test(each)) ? first : []));
    for (const command of [...given, ...commands]) {
      const running = type(await adapted(command, place, port), place);
      onTestFinished(running.stop);
      const sign = ENDLESS.find(([pattern]) => pattern.test(command))?.[1];
      await (sign ? running.printed(sign) : running.ended());
      if (sign && !command.includes("serve")) await running.stop();
    }
  });
});
