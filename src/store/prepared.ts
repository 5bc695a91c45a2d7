import type { Database } from "./store.js";

interface Statement<Result> {
  execute(values?: Record<string, unknown>): Promise<Result>;
}

/** A query as Drizzle builds it. */
export interface Query<Result> extends Statement<Result> {
  prepare(name: string): Statement<Result>;
}

/**
 * A statement that is built once per driver and variant. Building a query takes longer than running a small one,
 * and a named statement also saves PostgreSQL its planning and a round trip.
 */
export function prepared<Result, Variant = void>(
  build: (db: Database, variant: Variant) => Query<Result>,
): (db: Database, variant: Variant) => Statement<Result> {
  const built = new Map<unknown, Map<Variant, Statement<Result>>>();
  return (db, variant) => {
    const variants = built.get(db.constructor) ?? new Map<Variant, Statement<Result>>();
    if (!variants.has(variant)) {
      // The driver tells statements apart by their text, so any name will do.
      const statement = Object.assign(build(db, variant).prepare("prepared"), { client: undefined });
      built.set(db.constructor, variants.set(variant, statement));
    }
    // Drizzle ties a statement to one client, and every transaction is a new one.
    const { client } = db._.session as unknown as { client: unknown };
    return Object.create(variants.get(variant)!, { client: { value: client } }) as Statement<Result>;
  };
}
