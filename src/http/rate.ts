import ipaddr from "ipaddr.js";
import { LRUCache } from "lru-cache";
import { HOUR } from "../base/duration.js";
import { type Limit, limits } from "../base/limits.js";
import { Problem } from "../base/problem.js";
import { counted } from "../base/wording.js";
import { holdsToken } from "./access.js";
import { connectionOf } from "./connection.js";
import type { Call } from "./route.js";
import type { Service } from "./service.js";

/** How often something may be done. All of an allowance may be used at once, and it comes back evenly. */
const RATES = {
  newListsPerHour: ["new watch lists", 1],
  listChangesPerHour: ["additions to watch lists", 1],
  fileJobsPerHour: ["reports and rewrites of files", 1],
  validationsPerHour: ["validations", 1],
  mailsPerHour: ["confirmation mails", 1],
  mailsToAddressInTenHours: ["confirmation mails to this address", 10],
  callbacksPerHour: ["requests to subscribe", 1],
  callbacksToHostPerHour: ["requests to subscribe this host", 1],
  retriesPerHour: ["retries", 1],
} satisfies Partial<Record<Limit, [what: string, hours: number]>>;

/** Per server, the time at which each allowance will be whole again. */
const allowances = new WeakMap<Service, LRUCache<string, number>>();

/** Refuses a client that has used its allowance. A token holder has no limit. `key` counts by something else. */
export async function limitRate(call: Call, rate: keyof typeof RATES, key = clientOf(call)): Promise<void> {
  if (await holdsToken(call)) return;
  const { service } = call;
  const wholeAt = allowances.get(service) ?? new LRUCache<string, number>({ max: 100_000 });
  allowances.set(service, wholeAt);
  const [[what, hours], times] = [RATES[rate], limits[rate]];
  const [now, period] = [service.clock().getTime(), hours * HOUR];
  const noted = wholeAt.get(`${what} ${key}`) ?? now;
  // No allowance takes longer than its period to come back, unless the clock has stepped back since.
  const next = (noted > now + period ? now : Math.max(noted, now)) + Math.floor(period / times);
  const seconds = Math.ceil((next - now - period) / 1000);
  if (seconds > 0) {
    const wait = seconds > 90 ? counted(Math.ceil(seconds / 60), "minute") : counted(seconds, "second");
    const cause = `Too many ${what}: the limit is ${times} in ${counted(hours, "hour")}.`;
    throw new Problem(`${cause} Try again in ${wait}.`, 429, {}, { "retry-after": String(seconds) });
  }
  wholeAt.set(`${what} ${key}`, next);
}

/** Each proxy appends its own client to X-Forwarded-For. Whatever stands further left, anyone could have written. */
export function clientOf(call: Call): string {
  const peer = connectionOf(call)?.incoming.socket.remoteAddress ?? "";
  const hops = [...(call.header("x-forwarded-for")?.split(",") ?? []), peer];
  const hop = hops[Math.max(0, hops.length - 1 - (call.service.proxies ?? 0))]!.trim();
  // Some proxies add the port.
  const text = hop.replace(/^\[(.*)\](?::\d+)?$|^([\d.]+):\d+$/, "$1$2");
  if (!ipaddr.isValid(text)) return peer;
  const bytes = ipaddr.process(text).toByteArray();
  // One IPv6 subscriber has a whole /64.
  return bytes.slice(0, 8).join(".");
}
