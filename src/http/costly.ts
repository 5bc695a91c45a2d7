/* Costly public requests take turns, so that they cannot starve each other or the cheap ones. */
import { limits } from "../base/limits.js";
import { Places } from "../base/places.js";
import { Problem } from "../base/problem.js";
import type { Range } from "../log/read/net-patch.js";
import { holdsToken } from "./access.js";
import { connectionOf, whenOver } from "./connection.js";
import { clientOf } from "./rate.js";
import type { Call, Route } from "./route.js";
import type { Service } from "./service.js";

/** Each kind has places of its own, since a download may take an hour and a look-up must not wait for it. */
export type Kind = "downloads" | "uploads" | "reports" | "look-ups";

type Handler = Route["handle"];

const queues = new WeakMap<Service, Partial<Record<Kind, Places>>>();

/** Runs `work` in a place that is held until it has ended and the answer has been sent. A token holder needs none. */
export async function inTurn<T>(call: Call, kind: Kind, work: () => T | Promise<T>): Promise<T> {
  if (!connectionOf(call) || (await holdsToken(call))) return work();
  const leave = await takePlace(call, kind);
  try {
    return await work();
  } finally {
    whenOver(call, leave);
  }
}

/** For the handler of a route or a page that is always costly. */
export function costly(kind: Kind, handle: Handler): Handler {
  return (call) => inTurn(call, kind, () => handle(call));
}

/** For a handler that replays an entity's history when it is asked for a state `at` some time. */
export function costlyInThePast(handle: Handler): Handler {
  return (call) => (call.query.search.has("at") ? inTurn(call, "look-ups", () => handle(call)) : handle(call));
}

export function isLong({ after, until }: Range): boolean {
  return Math.abs(until - after) > limits.cheapActivities;
}

/** A few activities cost no more than a few pages do, so a follower that keeps up never waits. */
export function inTurnIfLong(
  call: Call,
  range: Range,
  answer: () => Response | Promise<Response>,
): Response | Promise<Response> {
  return isLong(range) ? inTurn(call, "downloads", answer) : answer();
}

function takePlace(call: Call, kind: Kind): Promise<() => void> {
  const [places, client] = [placesOf(call.service, kind), clientOf(call)];
  const wait = limits.queueSeconds;
  const refusal = (cause: string, status: 429 | 503): Problem =>
    new Problem(`${cause} Try again soon.`, status, {}, { "retry-after": String(Math.ceil(wait)) });
  if (places.waitingOf(client) >= limits.queuedEach)
    throw refusal(`One client's waiting ${kind} are at the limit of ${limits.queuedEach}.`, 429);
  if (places.waiting >= limits.queued && !places.hasRoomFor(client))
    throw refusal(`This server's waiting ${kind} are at the limit of ${limits.queued}.`, 503);

  return new Promise((resolve, reject) => {
    let isPlaced = false;
    const giveUp = (): void => {
      if (isPlaced) return;
      clearTimeout(timer);
      leave();
      reject(
        places.hasItsShare(client)
          ? refusal(`One client's ${kind} are at the limit of ${limits.costlyEach} at once.`, 429)
          : refusal(`This server's ${kind} are at the limit of ${limits.costly} at once.`, 503),
      );
    };
    const timer = setTimeout(giveUp, wait * 1000);
    const leave = places.ask(client, () => {
      isPlaced = true;
      clearTimeout(timer);
      resolve(() => leave());
    });
    if (!isPlaced) whenOver(call, giveUp);
  });
}

function placesOf(service: Service, kind: Kind): Places {
  const all = queues.get(service) ?? {};
  queues.set(service, all);
  return (all[kind] ??= new Places(() => ({ places: limits.costly, placesEach: limits.costlyEach })));
}
