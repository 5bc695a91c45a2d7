import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { createDatabase, scratchFolder } from "../support/database.js";
import { isInstalled } from "../support/tools.js";
import { CHECKOUT, compile, environmentIn, expectServing, hasShell, install, runIn, seedIn } from "./installing.js";
import { LOCAL_ADDRESS, type } from "./shell.js";

test.skipIf(!hasShell || !isInstalled("git"))(
  "an install from git publishes, serves and has types",
  async () => {
    const [scratch, database] = [scratchFolder(), await createDatabase()];
    onTestFinished(() => database.drop().then(() => rmSync(scratch, { recursive: true })));
    const [repository, folder] = [join(scratch, "tracings.git"), join(scratch, "an empty folder")];
    mkdirSync(folder);

    // The files as they stand, committed or not.
    await runIn(scratch, "git", ["init", "--bare", repository]);
    const git = [
      "--git-dir",
      repository,
      "--work-tree",
      CHECKOUT,
      "-c",
      "user.name=Test",
      "-c",
      "user.email=test@example.org",
    ];
    await runIn(CHECKOUT, "git", [...git, "add", "--all"]);
    await runIn(CHECKOUT, "git", [...git, "commit", "--no-gpg-sign", "--no-verify", "--message", "Test"]);
    await install(folder, `git+${pathToFileURL(repository)}`);

    await runIn(folder, "tracings", ["publish", "subjects", seedIn(folder, "2024-02-12.ttl")], database.env);
    const server = type("tracings serve --port 0", { cwd: folder, env: { ...environmentIn(folder), ...database.env } });
    onTestFinished(server.stop);
    const origin = await server.printed(LOCAL_ADDRESS);
    await expectServing(origin, "subjects");

    const program = `import { Feed, FileTarget, sync, verify } from "tracings";
    const [feed, file] = [new Feed("${origin}/datasets/subjects"), new FileTarget("copy.nt")];
    await sync(feed, file);
    process.stdout.write(String((await verify(feed, file)).equal));`;
    await compile(folder, program, ["--skipLibCheck"]);
    expect(await runIn(folder, process.execPath, ["consumer.js"], { XDG_CACHE_HOME: scratch })).toBe("true");
  },
  600_000,
);
