import { randomBytes } from "node:crypto";
import { and, eq, getTableColumns, isNull, sql } from "drizzle-orm";
import { sha256 } from "../base/hash.js";
import { prepared } from "./prepared.js";
import { type Scope, tokens } from "./schema/tokens.js";
import type { Database } from "./store.js";

export type Token = Omit<typeof tokens.$inferSelect, "hash">;

const { hash: _, ...shown } = getTableColumns(tokens);
export const tokenColumns = shown;

export function newSecret(): string {
  return `tracings_${randomBytes(32).toString("base64url")}`;
}

/** The secret is given out here, once. Only its hash is kept. */
export async function createToken(
  db: Database,
  grant: Omit<typeof tokens.$inferInsert, "id" | "hash">,
): Promise<Token & { token: string }> {
  const [id, token] = [randomBytes(6).toString("hex"), newSecret()];
  const [made] = await db
    .insert(tokens)
    .values({ ...grant, id, hash: sha256(token) })
    .returning(shown);
  return { ...made!, token };
}

const withHash = prepared((db) =>
  db
    .select(shown)
    .from(tokens)
    .where(eq(tokens.hash, sql.placeholder("hash"))),
);

/** It may have ended. */
export async function findToken(db: Database, secret: string): Promise<Token | undefined> {
  return (await withHash(db).execute({ hash: sha256(secret) }))[0];
}

/** Why a token is no good, if it is not. */
export function faultOf(token: Token | undefined, now: Date): string | undefined {
  if (!token || token.revoked) return "The token is unknown, or has been revoked.";
  if (token.expires && token.expires <= now) return `The token expired at ${token.expires.toISOString()}.`;
  return undefined;
}

/** Why a token may not use a scope on these datasets, if it may not. */
export function lackOf(token: Token, scope: Scope, datasets: string[] = []): string | undefined {
  if (token.scopes.includes("operate")) return undefined;
  if (!token.scopes.includes(scope)) return `The token lacks the scope “${scope}”. It has ${token.scopes.join(", ")}.`;
  const other = datasets.find((name) => !token.datasets.includes(name));
  return other === undefined ? undefined : `The token is not for the dataset “${other}”.`;
}

export function listTokens(db: Database): Promise<Token[]> {
  return db.select(shown).from(tokens).where(isNull(tokens.revoked)).orderBy(tokens.created);
}

export async function revokeToken(db: Database, id: string, now: Date): Promise<boolean> {
  const where = and(eq(tokens.id, id), isNull(tokens.revoked));
  return (await db.update(tokens).set({ revoked: now }).where(where).returning(shown)).length > 0;
}
