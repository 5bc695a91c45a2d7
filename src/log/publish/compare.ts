import { setImmediate } from "node:timers/promises";
import { giveWay } from "../../base/giving-way.js";
import { textHash } from "../../base/hash.js";
import { type Entity, type RawEntity, toEntity } from "../../rdf/description.js";
import { currentOf, type Listed, listedOf } from "../read/head.js";
import { type Changes, type Incoming, toIncoming } from "./changes.js";
import { HeadWalk } from "./head-walk.js";
import type { Context, Proposal } from "./proposal.js";

/** Changes are worked on in batches this small, so that their text is garbage before the collector has to move it. */
const BATCH = 64;

/** Adds to `changes` each entity that differs from the head. Only those have their old descriptions read. */
export async function compareWithHead(
  context: Context,
  proposal: Proposal,
  changes: Changes,
  onProgress: (done: number) => void,
): Promise<number> {
  const walk = proposal.complete && context.dataset.head > 0 ? new HeadWalk(context) : undefined;
  const list = (iris: string[]): Promise<Listed[]> => walk?.listedOf(iris) ?? listedOf(context, iris);
  const changed: Incoming[] = [];
  const addChanged = async (): Promise<void> => {
    await giveWay();
    const entities = changed.splice(0);
    changes.add(
      entities,
      await currentOf(
        context,
        entities.map(({ iri }) => iri),
      ),
    );
  };

  try {
    let proposed = 0;
    for await (const [batch, listed] of withListings(proposal.entities, list)) {
      const stored = new Map(listed.map((entry) => [entry.iri, entry]));
      for (const entity of batch) {
        const incoming = ifChanged(entity, stored.get(entity.iri));
        if (incoming && changed.push(incoming) === BATCH) await addChanged();
      }
      onProgress((proposed += batch.length));
    }
    for await (const iris of walk?.missing() ?? []) {
      for (const iri of iris)
        if (!proposal.spared?.(iri) && changed.push(toIncoming({ iri, description: "" })) === BATCH) await addChanged();
    }
    await addChanged();
    return proposed;
  } finally {
    walk?.close();
  }
}

/** What comes as it did last time is not even decoded. */
function ifChanged(proposed: Entity | RawEntity, stored: Listed | undefined): Incoming | undefined {
  const inputHash = "bytes" in proposed ? textHash(proposed.bytes) : (proposed.inputHash ?? null);
  if (inputHash && stored?.hash && (inputHash === stored.inputHash || inputHash === stored.hash)) return undefined;
  const incoming = toIncoming(toEntity(proposed), inputHash);
  const isChanged = stored ? stored.hash !== textHash(incoming.text) : incoming.description;
  return isChanged ? incoming : undefined;
}

/** Each batch with what the head lists for it. The database looks one batch up while the next is put together. */
async function* withListings<T extends { iri: string }>(
  batches: AsyncIterable<T[]>,
  list: (iris: string[]) => Promise<Listed[]>,
): AsyncGenerator<[T[], Listed[]]> {
  let pending: Promise<[T[], Listed[]]> | undefined;
  try {
    for await (const batch of batches) {
      if (pending) yield await pending;
      pending = list(batch.map(({ iri }) => iri)).then((listed) => [batch, listed]);
      // A failure surfaces where it is awaited.
      pending.catch(() => {});
      await setImmediate();
    }
    if (pending) yield await pending;
  } finally {
    // After bad input, a listing must not go on with a transaction that is over and a spool that is closed.
    await pending?.catch(() => {});
  }
}
