import { pause } from "../../base/pause.js";
import { Problem } from "../../base/problem.js";
import { nameOf } from "../../net/answer.js";
import type { Fetcher } from "../../net/fetcher.js";
import { Diverged } from "../../replica/feed.js";
import { discover, type Offer } from "../discovery/index.js";
import { LOOKS, type Sighting } from "./looks.js";

export interface WatchOptions {
  /** Prints the past too, from this time on. */
  since?: Date;
  /** Milliseconds between looks. */
  interval?: number;
  /** Looks once, and ends. */
  once?: boolean;
  signal: AbortSignal;
  onChange(sighting: Sighting & { dataset: string }): void;
  onNotice(message: string): void;
}

/** A Tracings answers an unchanged look from one row. Anyone else is asked as seldom as a feed reader would. */
const INTERVALS = { tracings: 1000, activitystreams: 60_000, atom: 60_000 };
const PAUSE_AFTER_FAILURE = 5000;

/** Follows every dataset at an address that has a feed, through any outage, until the signal. */
export async function watch(fetcher: Fetcher, address: string, options: WatchOptions): Promise<void> {
  const offers = (await discover(fetcher, address)).filter(({ feeds }) => feeds.length > 0);
  if (offers.length === 0)
    throw new Problem(
      `No dataset at ${nameOf(address)} has a change feed. \`tracings harvest\` finds changes without one.`,
      422,
    );
  await Promise.all(offers.map((offer) => follow(fetcher, offer, options)));
}

async function follow(fetcher: Fetcher, { label, iri, feeds }: Offer, options: WatchOptions): Promise<void> {
  const { kind, url } = feeds[0]!;
  const { signal, once, interval = INTERVALS[kind], onChange, onNotice } = options;
  const dataset = label ?? iri ?? nameOf(url);
  const look = LOOKS[kind](fetcher, url, options);
  for (let started = false, failure = ""; !signal.aborted; started = true) {
    try {
      for await (const sighting of look()) onChange({ dataset, ...sighting });
      if (!once && (!started || failure)) onNotice(`Watching ${dataset} through ${nameOf(url)}`);
      failure = "";
    } catch (error) {
      if (signal.aborted) return;
      if (!(error instanceof Problem) || error instanceof Diverged || !started) throw error;
      if (error.message !== failure) onNotice(`${(failure = error.message)} Trying again.`);
    }
    if (once) return;
    await pause(failure ? Math.max(interval, PAUSE_AFTER_FAILURE) : interval, signal);
  }
}
