import { isDeepStrictEqual } from "node:util";
import { and, eq } from "drizzle-orm";
import type { Settings } from "../authority/settings.js";
import { chunks } from "../base/collections.js";
import { Problem } from "../base/problem.js";
import { inputNotes } from "../formats/input-notes.js";
import { datasetOrNew, genidBaseOf, type Log, type View } from "../log/datasets.js";
import type { IntakeNotes } from "../log/intake/dump-reader.js";
import type { Statements } from "../log/publish/proposal.js";
import type { Outcome } from "../log/publish/publish.js";
import { releaseByKey } from "../log/read/releases.js";
import type { Outbound } from "../net/client.js";
import type { Dataset, Publisher, Release } from "../store/schema/log.js";
import {
  type Basis,
  type PossibleMove,
  type Preview,
  previewPages,
  type Sample,
  uploads,
  type WaitingUpload,
} from "../store/schema/previews.js";
import type { Database } from "../store/store.js";
import { expecting, Inspection } from "./inspection.js";
import { type Run, runUpload } from "./run.js";
import { discardUpload, whileWaiting } from "./uploads.js";

export const MOVES_PER_PAGE = 50;
export const SAMPLES_PER_PAGE = 20;

export type Previewer = Log & { outbound: Outbound };
export type Previewed = WaitingUpload & { preview: Preview };
type Choices = Preview["choices"];

/** Why a preview no longer holds, if it does not. */
export function staleness({ patchSeed, settings }: Basis, dataset: Dataset): string | undefined {
  if (dataset.patchSeed !== patchSeed) return "Another release has been published since this preview was made.";
  if (!isDeepStrictEqual(dataset.settings, settings)) return "The settings have changed since this preview was made.";
  return undefined;
}

export function choiceFor({ iri, detected, targets }: PossibleMove, choices: Choices): string | null {
  return Object.hasOwn(choices, iri) ? choices[iri]! : detected ? targets[0]!.iri : null;
}

/** Compares the upload with the dataset as it is now. Earlier choices stay, as far as they are still on offer. */
export async function previewUpload(log: Previewer, upload: WaitingUpload): Promise<void> {
  const { settings } = await datasetOrNew(log.store.db, upload.dataset);
  const first = await dryRun(log, upload, settings, {});
  const { moves } = first.inspection;
  const choices = differing(moves, upload.preview?.choices ?? {});
  const statements = statementsFor(moves, choices);
  const trial = statements ? await dryRun(log, upload, settings, { statements, check: freshness(first.basis) }) : first;
  await save(log, upload, trial, moves, choices);
}

/** Previews again if the choices are new, and says whether they were. */
export async function choose(log: Previewer, upload: Previewed, made: Choices): Promise<boolean> {
  const moves = await readList<PossibleMove>(log.store.db, upload, "moves");
  const choices = differing(moves, { ...upload.preview.choices, ...made });
  if (isDeepStrictEqual(choices, upload.preview.choices)) return false;
  const { basis } = upload.preview;
  const run = { statements: statementsFor(moves, choices), check: freshness(basis) };
  await save(log, upload, await dryRun(log, upload, basis.settings, run), moves, choices);
  return true;
}

/** Publishes the activities of the preview, or nothing. */
export async function publishUpload(
  log: Previewer,
  upload: Previewed,
  publisher: Publisher,
): Promise<Release | undefined> {
  const { basis, choices, fingerprint, shrinks } = upload.preview;
  const differs = new Problem(
    "The dump no longer gives what was previewed. Nothing was published. Preview it again.",
    409,
  );
  const { outcome } = await runUpload(log, upload, basis.settings, {
    check: freshness(basis),
    statements: statementsFor(await readList<PossibleMove>(log.store.db, upload, "moves"), choices),
    publisher,
    allowShrink: shrinks,
    idempotency: { key: keyOf(upload.id), requestHash: fingerprint },
    inspect: expecting(fingerprint, differs),
  });
  await discardUpload(log, upload);
  return outcome.release;
}

/** The release that an upload became. */
export function releaseOfUpload(view: View, id: string): Promise<Release | undefined> {
  return releaseByKey(view, keyOf(id));
}

function keyOf(id: string): string {
  return `upload ${encodeURIComponent(id)}`;
}

/** One page of a list, or all of it. */
export async function readList<Item extends Sample | PossibleMove>(
  db: Database,
  { id }: WaitingUpload,
  list: string,
  page?: number,
): Promise<Item[]> {
  const { upload, number, items } = previewPages;
  const pages = await db
    .select({ items })
    .from(previewPages)
    .where(and(eq(upload, id), eq(previewPages.list, list), page === undefined ? undefined : eq(number, page)))
    .orderBy(number);
  return pages.flatMap(({ items }) => items as Item[]);
}

function freshness(basis: Basis): Run["check"] {
  return (dataset) => {
    const cause = staleness(basis, dataset);
    if (cause) throw new Problem(`${cause} Nothing was published.`, 409);
  };
}

function differing(moves: PossibleMove[], choices: Choices): Choices {
  return Object.fromEntries(
    moves.flatMap((move) => {
      const chosen = choiceFor(move, choices);
      const isOffered = chosen === null || move.targets.some(({ iri }) => iri === chosen);
      return isOffered && chosen !== choiceFor(move, {}) ? [[move.iri, chosen]] : [];
    }),
  );
}

/** With one choice, all moves are settled. Else a rejected one would change the evidence for its neighbours. */
function statementsFor(moves: PossibleMove[], choices: Choices): Statements | undefined {
  if (Object.keys(choices).length === 0) return undefined;
  return new Map(
    moves.flatMap((move) => {
      const chosen = choiceFor(move, choices);
      return chosen ? [[move.iri, { successors: [chosen], inferred: move.detected || undefined }]] : [];
    }),
  );
}

interface Trial {
  basis: Basis;
  outcome: Outcome;
  notes: IntakeNotes;
  inspection: Inspection;
  shrinks: boolean;
}

/** One that the guard against shrinking refuses is made again without it, so that the publisher can see why. */
async function dryRun(log: Previewer, upload: WaitingUpload, settings: Settings, run: Run): Promise<Trial> {
  const attempt = async (allowShrink: boolean): Promise<Trial> => {
    const inspection = new Inspection();
    const inspect = inspection.inspect.bind(inspection);
    const result = await runUpload(log, upload, settings, { ...run, allowShrink, inspect, dryRun: true });
    const basis = { settings, patchSeed: result.outcome.dataset.patchSeed };
    return { ...result, basis, inspection, shrinks: allowShrink };
  };
  return attempt(false).catch((error: unknown) =>
    error instanceof Problem && "before" in error.members ? attempt(true) : Promise.reject(error),
  );
}

async function save(
  log: Log,
  upload: WaitingUpload,
  trial: Trial,
  moves: PossibleMove[],
  choices: Choices,
): Promise<void> {
  const { basis, outcome, notes, inspection, shrinks } = trial;
  const detected = moves.filter((move) => move.detected).length;
  const preview: Preview = {
    basis,
    fingerprint: inspection.fingerprint,
    genidBase: genidBaseOf(outcome.dataset),
    counts: outcome.counts,
    entities: outcome.entities,
    triples: outcome.triples,
    shrinks,
    notes: inputNotes({ ...notes, ignoredKeys: [...(notes.ignoredKeys ?? [])] }),
    moves: { detected, uncertain: moves.length - detected },
    choices,
  };
  const pagesOf = <Item>(list: string, all: Item[], size: number): { list: string; number: number; items: Item[] }[] =>
    [...chunks(all, size)].map((items, index) => ({ list, number: index + 1, items }));
  const pages = [
    ...pagesOf("moves", moves, MOVES_PER_PAGE),
    ...inspection.samples.flatMap(([type, samples]) => pagesOf(type, samples, SAMPLES_PER_PAGE)),
  ];
  const write = log.store.db.transaction(async (db) => {
    await db.update(uploads).set({ order: upload.order, preview }).where(eq(uploads.id, upload.id));
    await db.delete(previewPages).where(eq(previewPages.upload, upload.id));
    for (const some of chunks(pages, 100))
      await db.insert(previewPages).values(some.map((page) => ({ ...page, upload: upload.id })));
  });
  await whileWaiting(log, upload, write);
}
