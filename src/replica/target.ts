import { z } from "zod";
import { Problem } from "../base/problem.js";
import { expandIfKnown } from "../rdf/namespaces.js";
import { type Activity, digestShape, sequenceShape } from "./documents.js";

/** A state of the source. Sequences are used again after a restore, but patch ids never are. */
export interface Position {
  sequence: number;
  /** The id of the patch that led here. There is none at sequence 0. */
  patch?: string;
  /** Of the triples that a replica holds here. */
  digest: string;
}

/** The entities that have one of the classes and one of the prefixes. An empty list leaves none out. */
export interface Part {
  classes: string[];
  prefixes: string[];
}

export interface Checkpoint extends Position {
  source: string;
  part: Part;
  /** A step that was begun, and that the next run takes again. */
  pending?: { kind: Step["kind"]; to: Position };
}

export interface Step {
  /** A `patch` follows on from the checkpoint, a `replace` starts from nothing, and a `mend` rewrites some subjects. */
  kind: "patch" | "replace" | "mend";
  from?: Checkpoint;
  to: Checkpoint;
}

/** Canonical N-Triples lines in batches. They can be read more than once. */
export type Lines = () => AsyncIterable<string[]>;

/** A step whose rows have been checked. All of `removed` goes before any of `added`. */
export interface Change extends Step {
  /** In a `mend`, every line that the target holds about the subjects in question. */
  removed: Lines;
  added: Lines;
}

interface Place {
  /** What messages call it. */
  name: string;
  /** Keeps other writers out until the returned function is called. */
  lock?(): Promise<() => void>;
  checkpoint(): Promise<Checkpoint | undefined>;
  /** How many triples or rows it holds, if it can tell. */
  size(): Promise<number | undefined>;
}

/** A copy of the triples. */
export interface TripleTarget extends Place {
  /** Stores the change and `change.to` together. A target that cannot do so at once stores `underway(change)` first. */
  apply(change: Change): Promise<void>;
  /** What it holds, for verifying and adopting. If its order shifts, it is asked again for `sorted` lines. */
  lines?(sorted?: boolean): AsyncIterable<string[]>;
  /** It may give a literal back in another form of the same value, so a change adds again what it would lose by that. */
  byValue?: boolean;
  /** Whether it needs a mend even if its triples are right, as a file does whose lines were reordered. */
  isAltered?(): Promise<boolean>;
}

/** Something made from the activities alone. */
export interface ActivityTarget extends Place {
  /** Takes all the dataset's activities in the step, and stores the outcome and `step.to` together. */
  take(step: Step, activities: AsyncIterable<Activity[]>): Promise<void>;
}

export type Target = TripleTarget | ActivityTarget;

export const ORIGIN: Position = { sequence: 0, patch: undefined, digest: "0".repeat(16) };

/** The same part is always written the same way. A class may be a well-known prefixed name. */
export function partOf({ classes = [], prefixes = [] }: Partial<Part>): Part {
  return { classes: [...new Set(classes.map(expandIfKnown))].sort(), prefixes: [...new Set(prefixes)].sort() };
}

export function isWhole({ classes, prefixes }: Part): boolean {
  return classes.length + prefixes.length === 0;
}

/** The checkpoint of a target that is in the middle of a step. */
export function underway({ kind, from, to }: Step): Checkpoint {
  const { source, part, ...position } = to;
  return { ...(kind === "patch" ? from! : ORIGIN), source, part, pending: { kind, to: position } };
}

const position = z.object({ sequence: sequenceShape, patch: z.string().optional(), digest: digestShape });

export const checkpointShape = position.extend({
  source: z.string(),
  part: z.object({ classes: z.array(z.string()), prefixes: z.array(z.string()) }),
  pending: z.object({ kind: z.enum(["patch", "replace", "mend"]), to: position }).optional(),
});

/** Reads what a target stored. `place` says where that was. */
export function parseStored<T>(shape: z.ZodType<T>, json: string, place: string): T {
  try {
    return shape.parse(JSON.parse(json));
  } catch {
    throw new Problem(`${place} is not a checkpoint. Remove it, then run sync with --adopt or --replace.`);
  }
}
