import { formatDigest } from "../../rdf/digest.js";

export interface Fault {
  /** Such as `release 3` or `activity 4711 (https://example.org/milk)`. */
  where: string;
  what: string;
}

export interface Progress {
  step: string;
  done: number;
  total: number;
}

export type Finding = Fault | Progress;

/** Rows that are held at a time. */
export const BATCH = 1000;

export function activityPlace({ sequence, iri }: { sequence: number; iri: string }): string {
  return `activity ${sequence} (${iri})`;
}

/** A fault for each value that is not what the log gives. Digests are the bigints. */
export function differences<Key extends string>(
  where: string,
  stored: Record<NoInfer<Key>, unknown>,
  replayed: Record<Key, unknown>,
): Fault[] {
  return (Object.keys(replayed) as Key[]).flatMap((key) => {
    const [is, due] = [shown(stored[key]), shown(replayed[key])];
    const name = key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
    return is === due ? [] : { where, what: `\`${name}\` is ${is}, and the log gives ${due}.` };
  });
}

function shown(value: unknown): string {
  if (typeof value === "bigint") return formatDigest(value);
  return value instanceof Date ? value.toISOString() : String(value ?? "empty");
}
