import { Gathering } from "../base/gathering.js";
import { sha256 } from "../base/hash.js";
import { Problem } from "../base/problem.js";
import type { Outbound } from "../net/client.js";
import type { Publisher } from "../store/schema/log.js";
import type { Scope } from "../store/schema/tokens.js";
import { faultOf, findToken, lackOf, type Token } from "../store/tokens.js";
import type { Call, Route } from "./route.js";

/** The owner is a command with access to the database itself. */
export type Bearer = Token | "owner";

/** A sender of a stream may post a thousand times a second. */
const lookups = new Gathering<Token | undefined>();

export async function authorise(call: Call, { access, method, writes }: Route): Promise<void> {
  if (writes || (access && method !== "get")) requireWritable(call);
  if (!access) return;
  const bearer = await bearerOf(call);
  if (!bearer) {
    const command = access === "operate" ? "--scope operate" : "DATASET";
    throw new Problem(`This needs a bearer token. Make one with \`tracings token create ${command}\`.`, 401);
  }
  admit(call, bearer, access);
}

/** Refuses a bearer that lacks the scope, or is not for the dataset in the path. */
export function admit(call: Call, bearer: Bearer, access: Scope | "owner"): void {
  if (bearer !== "owner") {
    if (access === "owner") throw new Problem("Only a command with access to the database itself may do this.", 403);
    const lack = lackOf(bearer, access, call.datasetName ? [call.datasetName] : []);
    if (lack) throw new Problem(lack, 403);
  }
  call.bearer = bearer;
  // For the request's line in the log.
  call.http.set("by", publisherOf(call));
}

export function requireWritable(call: Call): void {
  if (call.service.readOnly) throw new Problem("This server is read-only.", 403);
}

/** Of an admitted call: the datasets that it acts for. */
export function grantOf({ bearer }: Call): string[] | "owner" {
  return bearer === "owner" || bearer!.scopes.includes("operate") ? "owner" : bearer!.datasets;
}

/** Of an admitted call: whom its release is put down to. */
export function publisherOf({ bearer }: Call): Publisher {
  return bearer === "owner" ? "operator" : `token ${bearer!.id}`;
}

/** Whether the request has a token of any kind. A wrong one is refused. */
export async function holdsToken(call: Call): Promise<boolean> {
  return (await bearerOf(call)) !== undefined;
}

export async function holdsScope(call: Call, scope: Scope, datasets?: string[]): Promise<boolean> {
  const bearer = await bearerOf(call);
  return bearer === "owner" || (!!bearer && !lackOf(bearer, scope, datasets));
}

/** The way out for an address that the request names. Only a publisher's token lets it lead to a private one. */
export function outboundFor(call: Call): Outbound {
  const { outbound } = call.service;
  const isTrusted = async (): Promise<boolean> => (await holdsScope(call, "publish")) || holdsScope(call, "manage");
  const allowed = async (): Promise<Outbound> =>
    outbound.publicOnly && !(await isTrusted()) ? outbound.publicOnly : outbound;
  return {
    fetch: async (url, init) => (await allowed()).fetch(url, init),
    exchange: async (url, request) => (await allowed()).exchange(url, request),
  };
}

async function bearerOf(call: Call): Promise<Bearer | undefined> {
  const { store, ownerSecret, clock } = call.service;
  const [, secret] = /^bearer +(\S+)$/i.exec(call.header("authorization") ?? "") ?? [];
  if (!secret) return undefined;
  // Hashes are compared, so the time taken tells nothing of the secret.
  if (ownerSecret && sha256(secret) === sha256(ownerSecret)) return "owner";
  const token = await lookups.share(store, secret, () => findToken(store.db, secret));
  const fault = faultOf(token, clock());
  if (fault) throw new Problem(fault, 401);
  return token;
}
