import { limits } from "../../base/limits.js";
import { counted } from "../../base/wording.js";
import { parseJson } from "../../rdf/read/json.js";
import { wholeText } from "../../rdf/read/source.js";
import { type Api, type ConnectionOptions, datasetPath, withApi } from "../api.js";
import { routesFor } from "../routes.js";
import { inputFile } from "../files.js";
import { megabytes, print, printJson, writeOut } from "../output/terminal.js";

export function exportDataset(
  dataset: string,
  options: ConnectionOptions & { at?: string; out?: string },
): Promise<void> {
  return withApi(routesFor.baselines, options, async (api) => {
    const response = await api.request("GET", datasetPath(dataset, "/export"), { query: { at: options.at } });
    await writeOut(response.body!, options.out);
  });
}

export function baseline(dataset: string, options: ConnectionOptions): Promise<void> {
  return withApi(routesFor.baselines, options, async (api) => {
    const made = await api.json<
      Record<"sequence" | "release" | "triples" | "bytes", number> & Record<"digest" | "sha256", string>
    >("POST", datasetPath(dataset, "/baselines"));
    const { sequence, release, triples, bytes, digest, sha256 } = made;
    if (options.json) printJson({ dataset, sequence, release, triples, bytes, digest, sha256 });
    else
      print(
        `${dataset} has a baseline at sequence ${sequence}: ${counted(triples, "triple")}, ${megabytes(bytes)}, SHA-256 ${sha256}.`,
      );
  });
}

export async function settings(dataset: string, path: string | undefined, options: ConnectionOptions): Promise<void> {
  const body = path && (await settingsIn(path));
  const work = async (api: Api): Promise<void> => {
    const request = path ? { type: "application/json", body } : undefined;
    printJson((await api.json<{ settings: object }>(path ? "PUT" : "GET", datasetPath(dataset), request)).settings);
  };
  await withApi(routesFor.settings, options, work, { creates: !!path });
}

/** Checked here too, since the service knows neither the file's name nor its lines. */
async function settingsIn(path: string): Promise<string> {
  const file = await inputFile(path);
  return JSON.stringify(parseJson(await wholeText(file, limits.editLength), file.name, 1));
}
