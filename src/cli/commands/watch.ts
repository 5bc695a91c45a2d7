import { parsePeriod } from "../../base/time.js";
import { createOutbound, trusting } from "../../net/client.js";
import { Fetcher } from "../../net/fetcher.js";
import { watch as watchAddress } from "../../sources/watch/index.js";
import { print, tell, untilInterrupted } from "../output/terminal.js";

interface WatchOptions {
  since?: string;
  interval?: number;
  once?: boolean;
  rate?: number;
  contact?: string;
  allowPrivate?: boolean;
  json?: boolean;
}

export async function watch(url: string, options: WatchOptions): Promise<void> {
  const { since, interval, once, rate, contact, allowPrivate, json } = options;
  const signal = untilInterrupted();
  const fetcher = new Fetcher(trusting(createOutbound({ allowPrivate }), url), {
    rate,
    contact: contact ?? process.env.TRACINGS_CONTACT,
    signal,
  });
  await watchAddress(fetcher, url, {
    since: since === undefined ? undefined : parsePeriod(since, "--since").start,
    interval: interval && interval * 1000,
    once,
    signal,
    onNotice: tell,
    onChange(sighting) {
      const { time, dataset, type, iri, summary, successors } = sighting;
      const columns = [time, dataset, type, iri, summary ?? successors?.join(" ")];
      print(json ? JSON.stringify(sighting) : columns.map((text) => text?.replace(/\s+/g, " ")).join("\t"));
    },
  }).catch((error: unknown) => {
    if (!signal.aborted) throw error;
  });
}
