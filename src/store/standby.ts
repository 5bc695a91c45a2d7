import { setTimeout } from "node:timers/promises";
import type { Sql } from "postgres";

const LOOK_MS = 250;

/**
 * A standby may not LISTEN, and is sent no notifications. So this tells whenever it has replayed more of its primary's
 * log, until `closed`. Once it is promoted, its own log counts.
 */
export async function watchReplay(client: Sql, closed: AbortSignal, onReplay: () => void): Promise<void> {
  for (let last: unknown; !closed.aborted; await setTimeout(LOOK_MS, undefined, { ref: false })) {
    const [now] = await client`
      select case when pg_is_in_recovery() then pg_last_wal_replay_lsn() else pg_current_wal_lsn() end as position
    `.catch(() => []);
    if (!now || now.position === last) continue;
    last = now.position;
    onReplay();
  }
}
