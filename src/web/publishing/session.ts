import { and, eq, gt, lte } from "drizzle-orm";
import { generateCookie, getCookie } from "hono/cookie";
import { HOUR, SECOND } from "../../base/duration.js";
import { sha256 } from "../../base/hash.js";
import { limits } from "../../base/limits.js";
import { Problem } from "../../base/problem.js";
import { requireWritable } from "../../http/access.js";
import type { Call } from "../../http/route.js";
import { signIns } from "../../store/schema/sign-ins.js";
import { tokens } from "../../store/schema/tokens.js";
import { faultOf, findToken, newSecret, type Token, tokenColumns } from "../../store/tokens.js";

/* Only pages read this cookie. The API takes nothing but a bearer token. */

const COOKIE = "tracings_sign_in";

function cookie(call: Call, value: string, maxAge: number): string {
  const { pathname, protocol } = new URL(call.service.baseUrl);
  const secure = protocol === "https:";
  return generateCookie(COOKIE, value, { path: pathname, httpOnly: true, sameSite: "Lax", secure, maxAge });
}

/** The token that the browser has signed in with, for as long as that is good. */
export async function signedIn(call: Call): Promise<Token | undefined> {
  const { store, clock } = call.service;
  const secret = getCookie(call.http, COOKIE);
  if (!secret) return undefined;
  const [token] = await store.db
    .select(tokenColumns)
    .from(signIns)
    .innerJoin(tokens, eq(tokens.id, signIns.token))
    .where(and(eq(signIns.hash, sha256(secret)), gt(signIns.expires, clock())));
  return faultOf(token, clock()) ? undefined : token;
}

/** Gives the value of `Set-Cookie`. */
export async function signIn(call: Call, typed: string): Promise<string> {
  requireWritable(call);
  const [{ db }, now] = [call.service.store, call.service.clock()];
  const token = await findToken(db, typed.trim());
  const fault = faultOf(token, now);
  if (fault) throw new Problem(fault, 403);
  const [secret, lifetime] = [newSecret(), limits.signInHours * HOUR];
  await db.delete(signIns).where(lte(signIns.expires, now));
  await db.insert(signIns).values({ hash: sha256(secret), token: token!.id, expires: new Date(+now + lifetime) });
  return cookie(call, secret, lifetime / SECOND);
}

/** Gives the value of `Set-Cookie`. */
export async function signOut(call: Call): Promise<string> {
  const { store, readOnly } = call.service;
  if (!readOnly) await store.db.delete(signIns).where(eq(signIns.hash, sha256(getCookie(call.http, COOKIE) ?? "")));
  return cookie(call, "", 0);
}
