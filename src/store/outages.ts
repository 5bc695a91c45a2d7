import { Problem } from "../base/problem.js";

/** The embedded database has crashed or cannot start, or PostgreSQL cannot be reached. */
export class Outage extends Error {}

const FULL = /^(53100|ENOSPC|EDQUOT)$/;
/** SQLSTATEs of a lost connection, of a server that is stopping, starting or full, and of a standby; then the driver's. */
const AWAY = /^(08...|57P0[123]|53300|25006|CONNECTION_(CLOSED|DESTROYED|ENDED)|CONNECT_TIMEOUT)$/;
const UNREACHABLE = /^(ECONNREFUSED|ECONNRESET|EHOSTUNREACH|ENETUNREACH|ENOTFOUND|EAI_AGAIN|ETIMEDOUT|ENOENT|EPIPE)$/;

const SAFE_TO_REPEAT = "A write is kept whole or not at all, and is safe to repeat under the same Idempotency-Key.";

/** What to tell a client of a failure that is neither its fault nor ours, and that will pass. */
export function outageOf(failure: unknown): Problem | undefined {
  const chain = causesOf(failure);
  const has = (codes: RegExp): boolean => chain.some(({ code }) => codes.test(String(code)));
  const crash = chain.find((error) => error instanceof Outage);
  if (has(FULL) || /No space left|ENOSPC|quota exceeded/i.test(crash?.message ?? ""))
    return new Problem(`The service's disk is full. ${SAFE_TO_REPEAT}`, 507, {}, { "retry-after": "60" });
  // The system's codes count only where a query failed: other connections have them too.
  if (crash || has(AWAY) || (has(UNREACHABLE) && chain.some((error) => "query" in error)))
    return new Problem(`The database does not answer. ${SAFE_TO_REPEAT}`, 503, {}, { "retry-after": "5" });
}

function causesOf(error: unknown): (Error & { code?: unknown })[] {
  return error instanceof Error ? [error, ...causesOf(error.cause)] : [];
}
