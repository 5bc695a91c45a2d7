import { Lexicon } from "../../authority/lexicon.js";
import { settingsSchema } from "../../authority/settings.js";
import { sha256 } from "../../base/hash.js";
import { Problem } from "../../base/problem.js";
import { datasetOrNew, genidBaseOf, setSettings } from "../../log/datasets.js";
import type { Context } from "../../log/publish/proposal.js";
import { readRelease } from "../../log/read/releases.js";
import type { Validators } from "../../net/answer.js";
import type { Dataset } from "../../replica/documents.js";
import { Diverged, type Feed } from "../../replica/feed.js";
import type { Crawl, Source } from "../source.js";
import { diverged, type Place, ReleaseCopy } from "./release-copy.js";
import { Stage } from "./stage.js";
import { changeOf, upstreamFeed } from "./upstream.js";

interface MirrorState {
  validators?: Validators;
  place?: Place;
  /** It has reached its source's head once, so someone may be following it. */
  caughtUp?: boolean;
}

const KEY = /^mirror (\d+) (\S+)$/;

/** Another Tracings, copied release by release with its activity types and patches. */
export const mirror: Source<MirrorState> = {
  async crawl(crawl) {
    const { fetcher, log, name, definition, state = {} } = crawl;
    const feed = upstreamFeed(fetcher, crawl.way.urls[0]!);
    const validators = await changeOf(fetcher, feed, state.validators);
    if (!validators) return;
    const upstream = await feed.dataset();
    const part = sha256(
      JSON.stringify([definition.classes, definition.prefixes, definition.iris].map((each) => each ?? [])),
    );
    let place = await placeOf(crawl, state, part);
    if (place.sequence >= upstream.head) await confirm(feed, place, upstream.head);
    if (upstream.head > 0) await adoptSettings(crawl, upstream);

    const stage = new Stage(log.store.db, name);
    if (!crawl.state) await stage.clear();
    await crawl.save(state);
    let copy: ReleaseCopy | undefined;
    const publish = async (done: ReleaseCopy): Promise<void> => {
      place = done.place;
      await done.publish({ key: `mirror ${place.sequence} ${place.patch}`, requestHash: part });
      done.close();
    };
    try {
      for await (const page of stage.activities(feed, place.sequence, upstream.head)) {
        for (const [release, activities] of Map.groupBy(page, (activity) => activity.release)) {
          if (copy && copy.release !== release) await publish(copy);
          if (copy?.release !== release)
            copy = new ReleaseCopy(crawl, feed, await contextOf(crawl), activities[0]!, place, !state.caughtUp);
          await copy.add(activities);
        }
      }
      if (copy) await publish(copy);
      await stage.clear();
    } catch (error) {
      // It may be only the staged pages that the source has taken back.
      if (error instanceof Diverged) await stage.clear();
      throw error;
    } finally {
      copy?.close();
    }
    await crawl.save({ validators, place, caughtUp: true });
  },
};

async function contextOf({ log: { store }, name }: Crawl): Promise<Context> {
  const dataset = await datasetOrNew(store.db, name);
  return { db: store.db, dataset, lexicon: new Lexicon(dataset.settings), genidBase: genidBaseOf(dataset) };
}

/** Each release names its place in the source, so the two are written together whenever a crawl is cut short. */
async function placeOf({ log, name }: Crawl, { place }: MirrorState, part: string): Promise<Place> {
  const view = { db: log.store.db, dataset: await datasetOrNew(log.store.db, name) };
  if (view.dataset.head === 0) return place ?? { sequence: 0 };
  const { idempotencyKey, requestHash, number } = await readRelease(view, view.dataset.releases);
  const [, sequence, patch] = KEY.exec(idempotencyKey ?? "") ?? [];
  const remedy = "Harvest the source under a new name.";
  if (!sequence)
    throw new Problem(`Release ${number} of “${name}” is its own, so it cannot be a mirror. ${remedy}`, 409);
  if (requestHash !== part) throw new Problem(`“${name}” mirrors another part of its source. ${remedy}`, 409);
  return place && place.sequence > Number(sequence) ? place : { sequence: Number(sequence), patch };
}

async function confirm(feed: Feed, place: Place, head: number): Promise<void> {
  if (place.sequence > head || (await feed.positionAt(place.sequence)).patch !== place.patch)
    throw diverged(feed, place);
}

/** What descriptions mean is the source's to say. How the mirror presents itself is its operator's. */
async function adoptSettings({ log, name }: Crawl, upstream: Dataset): Promise<void> {
  const { settings: own } = await datasetOrNew(log.store.db, name);
  if (own.withhold?.length)
    throw new Problem(`A mirror keeps its source's patches as they are, so “${name}” cannot withhold predicates.`, 409);
  const shape = settingsSchema
    .pick({
      title: true,
      description: true,
      publisher: true,
      license: true,
      language: true,
      predicates: true,
      genidBase: true,
    })
    .strip();
  const { data, error } = shape.safeParse(upstream.settings);
  if (!data) throw new Problem(`The source's setting ${error.issues[0]!.path.join(".")} cannot be read.`, 502);
  const { language, predicates, genidBase } = data;
  await setSettings(log.store, name, { ...data, ...own, language, predicates, genidBase });
}
