import { collectDefaultMetrics, Registry } from "prom-client";
import { Problem } from "../../base/problem.js";
import { version } from "../../base/version.js";
import { listen, type Listening } from "../../http/server.js";
import { createOutbound } from "../../net/client.js";
import type { Store } from "../../store/store.js";
import { dataDirectory, leaveServerNote, reachDatabase, removeServerNote } from "../database.js";
import { startJournal } from "../journal.js";
import { localService } from "../local-service.js";
import { print } from "../output/terminal.js";
import { checkedSettings, doubtsAbout, type ServeOptions, type ServeSettings } from "../serve-settings.js";

export async function serve(options: ServeOptions): Promise<void> {
  const settings = await checkedSettings(options);
  const store = await reachDatabase(options);
  if ("secret" in store) throw new Problem(`A server at ${store.url} already holds ${dataDirectory(options)}.`);
  try {
    await serveUntilStopped(store, store.isShared ? undefined : dataDirectory(options), settings, (server) =>
      print(`Serving at ${server.localUrl}/datasets`),
    );
  } finally {
    await store.close();
  }
}

/** With a data directory, leaves there the secret that lets its owner's commands go through this server. */
export async function serveUntilStopped(
  store: Store,
  directory: string | undefined,
  settings: ServeSettings,
  onReady: (server: Listening) => void,
): Promise<void> {
  const { host, port, logLevel = "warn", allowPrivate, allowPrivateCallbacks, ...choices } = settings;
  const { ownerSecret: secret, ...service } = localService(store, allowPrivate);
  const { journal, report } = startJournal(logLevel);
  const callbacks = allowPrivateCallbacks ? createOutbound({ allowPrivate: true }) : undefined;
  const server = await listen(
    {
      ...choices,
      ...service,
      journal,
      report,
      callbacks,
      metrics: [processMetrics()],
      ownerSecret: directory && secret,
    },
    host,
    port,
  );
  const stopped = new Promise((resolve) => process.once("SIGINT", resolve).once("SIGTERM", resolve));
  if (directory) leaveServerNote(directory, { url: server.localUrl, secret });
  const database = store.isShared ? "postgresql" : "embedded";
  journal.info(
    { version, url: server.localUrl, baseUrl: server.baseUrl, database, readOnly: choices.readOnly },
    "started",
  );
  for (const doubt of doubtsAbout(settings)) journal.warn({}, doubt);
  onReady(server);
  journal.info({ signal: await stopped }, "stopping");
  if (directory) removeServerNote(directory);
  await server.close();
  journal.info({}, "stopped");
}

function processMetrics(): Registry {
  const register = new Registry();
  collectDefaultMetrics({ register });
  // Anyone may read the metrics, and need not learn which flaws of Node.js to try.
  register.removeSingleMetric("nodejs_version_info");
  return register;
}
