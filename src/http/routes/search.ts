import { headingOf } from "../../authority/headings.js";
import { limits } from "../../base/limits.js";
import { Problem } from "../../base/problem.js";
import { toObject } from "../../formats/activitystreams/activity.js";
import type { View } from "../../log/datasets.js";
import { indexedUntil, indexNames } from "../../log/names/indexing.js";
import { type Results, search } from "../../log/names/search.js";
import { costly } from "../costly.js";
import { sendJson } from "../reply.js";
import type { Call, Route } from "../route.js";

/** So few activities are indexed on the spot, which lets an editor find an edit at once. */
const SMALL_BACKLOG = 500;

export interface Answer extends Results {
  text: string;
  page: number;
  /** The last sequence that was searched. It trails the head for a while after a large release. */
  indexed: number;
}

export async function searchOfCall(call: Call, view: View, text: string): Promise<Answer> {
  const { service, query } = call;
  const [page = 1, size = 25] = [query.number("page"), query.number("limit")];
  if (text.length > limits.searchLength) throw new Problem(`A search takes at most ${limits.searchLength} characters.`);
  if (page < 1) throw new Problem("page: the first is 1.");
  if (size < 1 || size > limits.searchResults)
    throw new Problem(`limit: give a number from 1 to ${limits.searchResults}.`);
  const { head } = view.dataset;
  let indexed = Math.min(head, await indexedUntil(view));
  if (indexed < head && head - indexed <= SMALL_BACKLOG && !service.readOnly) {
    await indexNames(service, view);
    indexed = head;
  }
  return { ...(await search(view, text, page, size)), text, page, indexed };
}

async function answer(call: Call): Promise<Response> {
  const [view, { addresses, query }] = [await call.view(), call];
  const { hits, hasNext, truncated, text, page, indexed } = await searchOfCall(call, view, query.required("q"));
  return sendJson(call, {
    query: text,
    complete: indexed === view.dataset.head,
    truncated,
    next: hasNext ? addresses.to("search", { q: text, limit: query.number("limit"), page: page + 1 }) : undefined,
    results: hits.map(({ latest: { iri, facet, detail }, matched }) => ({
      ...toObject({ iri, class: facet.classes[0], name: headingOf(detail.headings) }),
      status: facet.status,
      successors: detail.successors?.map(toObject),
      matched: { ...matched, language: matched.language || undefined },
      url: addresses.entity(iri),
    })),
  });
}

export const searchRoutes: Route[] = [
  {
    method: "get",
    path: "/datasets/:dataset/search",
    summary: "Entities by heading, variant, former heading or identifier",
    query: ["q", "limit", "page"],
    handle: costly("look-ups", answer),
  },
];
