import { sql } from "drizzle-orm";
import { datasets } from "../../store/schema/log.js";
import type { Database } from "../../store/store.js";
import type { Service } from "../service.js";

export interface Health {
  /** A stale standby has lost its primary. The embedded database is busy while a release is written. */
  status: "ok" | "stale" | "busy" | "down";
  standby?: true;
  /** Why it is down. */
  cause?: string;
}

export const PATIENCE_MS = 2000;

/** Gives nothing once the database has taken too long. Callers share one read, so that none pile up while it hangs. */
export function patiently<T>(read: (service: Service) => Promise<T>): (service: Service) => Promise<T | undefined> {
  const underWay = new WeakMap<Service, Promise<T | undefined>>();
  return (service) => {
    const answer =
      underWay.get(service) ??
      new Promise<T | undefined>((resolve, reject) => {
        const timer = setTimeout(resolve, PATIENCE_MS, undefined);
        void read(service)
          .then(resolve, reject)
          .finally(() => clearTimeout(timer));
      }).finally(() => underWay.delete(service));
    underWay.set(service, answer);
    return answer;
  };
}

/** It reads a table, since a database whose tables are locked or gone still answers `select 1`. */
async function probe(db: Database): Promise<Record<"isStandby" | "isFed" | "isReadOnly", boolean>> {
  const [state] = await db
    .select({
      isStandby: sql<boolean>`pg_is_in_recovery()`,
      isFed: sql<boolean>`exists (select from pg_stat_wal_receiver)`,
      isReadOnly: sql<boolean>`current_setting('transaction_read_only')::boolean`,
    })
    .from(sql`(select count(*) from ${datasets}) as once`);
  return state!;
}

const probed = patiently(({ store }) => probe(store.db));

export async function healthOf(service: Service): Promise<Health> {
  const down = (cause: string): Health => ({ status: "down", cause });
  const state = await probed(service).catch(() => "failed" as const);
  if (state === "failed") return down("The database cannot be reached.");
  if (!state && !service.store.isShared) return { status: "busy" };
  if (!state) return down(`The database did not answer within ${PATIENCE_MS / 1000} seconds.`);
  if (state.isReadOnly && !service.readOnly) return down("The database takes no writes.");
  return state.isStandby ? { status: state.isFed ? "ok" : "stale", standby: true } : { status: "ok" };
}
