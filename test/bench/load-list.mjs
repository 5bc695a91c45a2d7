// Makes a watch list of a file, with the service in this process, so that its time and memory can be measured.
import { createReadStream } from "node:fs";
import process from "node:process";
import { withApi } from "../../dist/cli/api.js";
import { listRoutes } from "../../dist/http/routes/lists.js";

await withApi(
  async () => listRoutes,
  {},
  async (api) => {
    const { result } = await api.json("POST", "/watchlists", { body: createReadStream(process.argv[2]) });
    if (result.counts.matched !== result.counts.entries) throw new Error("Not all entries matched.");
  },
);
