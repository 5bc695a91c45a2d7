import { Problem } from "../../base/problem.js";
import {
  boundsOf,
  LEVELS,
  type Stretch,
  stretchAt,
  toCollections,
  toUpdate,
} from "../../formats/renderings/triplify.js";
import { within } from "../../log/read/filter.js";
import { readHistory } from "../../log/read/history.js";
import type { Range } from "../../log/read/net-patch.js";
import { releaseAt } from "../../log/read/releases.js";
import type { Release } from "../../store/schema/log.js";
import { LINE_TYPES, sendActivityLines } from "../rdf-reply.js";
import { negotiate, sendText } from "../reply.js";
import type { Call, Route } from "../route.js";
import { FILTERS, type Selection, selectionOf } from "../selection.js";

const MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split(" ");

/** Triplify's documentation names the months, and its software numbers them. */
function stretchOfCall(call: Call): Stretch {
  const parts = LEVELS.flatMap((level) => call.path[level] ?? []);
  const path = parts.join("/");
  const stretch = parts.map((part, index) =>
    String((index === 1 && MONTHS.indexOf(part.toLowerCase()) + 1) || part).padStart(2, "0"),
  );
  const isWritten = /^([1-8]\d{3}(,\d\d){0,5})?$/.test(String(stretch));
  if (isWritten && (!path || String(stretchAt(boundsOf(stretch)[0], stretch.length)) === String(stretch)))
    return stretch;
  throw new Problem(`“${path}” is no period. Write it as 2026/03/01/09/00/00, or as the start of that.`, 404);
}

function linkTo({ rendering, carried }: Selection, stretch: Stretch): string {
  return rendering.addresses.to(["update", ...stretch].join("/"), carried);
}

function lastBefore({ view }: Selection, instant: Date): Promise<Release | undefined> {
  return releaseAt(view, new Date(instant.getTime() - 1));
}

/** The shorter periods in which something matches. Each costs two index probes, however much it holds. */
async function childrenOf(selection: Selection, range: Range, depth: number): Promise<Stretch[]> {
  const children: Stretch[] = [];
  for (let { after } = range; after < range.until;) {
    const [first] = await readHistory(selection.view, within(selection.filter, { ...range, after }), { limit: 1 });
    if (!first) break;
    children.push(stretchAt(first.published, depth));
    after = (await lastBefore(selection, boundsOf(children.at(-1)!)[1]))!.last;
  }
  return children;
}

async function updateLog(call: Call): Promise<Response> {
  const [selection, stretch] = [await selectionOf(call), stretchOfCall(call)];
  const { head } = selection.view.dataset;
  const bounds = stretch.length > 0 ? boundsOf(stretch) : [];
  const [before, last] = await Promise.all(bounds.map((instant) => lastBefore(selection, instant)));
  const range = { after: before?.last ?? 0, until: stretch.length > 0 ? (last?.last ?? 0) : head };
  // Only a later release closes a period: until then, one can still be backfilled into it.
  const closed = range.until < head;
  if (stretch.length === LEVELS.length) {
    const id = linkTo(selection, stretch);
    return sendActivityLines(call, selection, {
      after: range.after,
      last,
      closed,
      head: toCollections([id]),
      toLines: (activity) => toUpdate(activity, id),
    });
  }
  const children = await childrenOf(selection, range, stretch.length + 1);
  const lines = toCollections(children.map((child) => linkTo(selection, child)));
  const text = lines.map((line) => `${line}\n`).join("");
  return sendText(call, negotiate(call, LINE_TYPES), text, { immutable: closed && selection.settled });
}

export const updateLogRoutes: Route[] = [...LEVELS, undefined].map((next, depth) => ({
  method: "get",
  path: ["/datasets/:dataset/update", ...LEVELS.slice(0, depth)].join("/:"),
  summary: `Triplify update log: ${next ? `each ${next} that has updates` : "the updates of one second"}`,
  query: FILTERS,
  gives: LINE_TYPES,
  handle: updateLog,
}));
