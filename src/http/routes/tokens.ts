import { parseDuration } from "../../base/duration.js";
import { Problem } from "../../base/problem.js";
import { parsePeriod } from "../../base/time.js";
import { checkedName } from "../../log/datasets.js";
import { readAudit } from "../../log/read/audit.js";
import { PAGE_SIZE } from "../../log/read/history.js";
import { createToken, listTokens, revokeToken } from "../../store/tokens.js";
import { bodyText, parseJson } from "../body.js";
import { sendJson } from "../reply.js";
import type { Call, LazySchema, Route } from "../route.js";
import type { TokenOrder } from "../token-schema.js";

const UNCACHED = { headers: { "cache-control": "no-store" } };
const loadSchema: LazySchema<TokenOrder> = async () => (await import("../token-schema.js")).tokenSchema;

function expiryOf(text: string, now: Date): Date {
  const isDate = /^\s*\d+[-/.]\d+[-/.]/.test(text);
  const expires = isDate ? parsePeriod(text, "--expires").end : new Date(+now + parseDuration(text, "--expires"));
  if (expires <= now) throw new Problem(`--expires: “${text}” is not in the future.`);
  return expires;
}

function checkReach({ scopes, datasets }: TokenOrder): void {
  if (scopes.includes("operate")) {
    if (datasets.length > 0) throw new Problem("The scope “operate” reaches every dataset, so name none with it.");
  } else if (datasets.length === 0 && scopes.some((scope) => scope !== "lists")) {
    throw new Problem("Name the datasets that the token is for. Only the scopes “lists” and “operate” need none.");
  }
}

async function postToken(call: Call): Promise<Response> {
  const order = parseJson(await bodyText(call), await loadSchema());
  checkReach(order);
  const created = call.service.clock();
  const token = await createToken(call.service.store.db, {
    label: order.label,
    datasets: [...new Set(order.datasets)].map(checkedName),
    scopes: [...new Set(order.scopes)],
    created,
    expires: order.expires === undefined ? null : expiryOf(order.expires, created),
  });
  return sendJson(call, token, { status: 201 });
}

async function audit(call: Call): Promise<Response> {
  const view = await call.view();
  const releases = await readAudit(view, call.query.number("after") ?? 0, PAGE_SIZE);
  const after = releases.at(-1)?.number ?? Infinity;
  const next = after < view.dataset.releases ? call.addresses.to("audit", { after }) : undefined;
  return sendJson(call, { releases, next }, UNCACHED);
}

export const tokenRoutes: Route[] = [
  {
    method: "get",
    path: "/tokens",
    summary: "The tokens that have not been revoked, without their secrets",
    access: "owner",
    handle: async (call) => sendJson(call, await listTokens(call.service.store.db), UNCACHED),
  },
  {
    method: "post",
    path: "/tokens",
    summary: "Make a token",
    access: "owner",
    takes: { "application/json": loadSchema },
    handle: postToken,
  },
  {
    method: "delete",
    path: "/tokens/:id",
    summary: "Revoke a token",
    access: "owner",
    async handle(call) {
      const [{ store, clock }, id] = [call.service, call.path.id ?? ""];
      // What was given may be the token itself, so it is not repeated.
      if (!/^\w+$/.test(id) || !(await revokeToken(store.db, id, clock())))
        throw new Problem("There is no token with that id. `tracings token list` shows the ids.", 404);
      return sendJson(call, { id, revoked: true });
    },
  },
  {
    method: "get",
    path: "/datasets/:dataset/audit",
    summary: "Who published each release, oldest first",
    access: "manage",
    query: ["after"],
    handle: audit,
  },
];
