import { inArray } from "drizzle-orm";
import { tokens } from "../../store/schema/tokens.js";
import type { View } from "../datasets.js";
import { readReleases } from "./releases.js";

/** Not public: a token's label may name a person. */
export interface AuditEntry {
  number: number;
  published: string;
  /** Absent if the release does not say. */
  by?: "operator" | "crawl" | "token";
  token?: { id: string; label?: string };
  /** How long publishing took. */
  seconds?: number;
  message?: string;
}

export async function readAudit(view: View, after: number, limit: number): Promise<AuditEntry[]> {
  const releases = await readReleases(view, after, limit);
  const publishers = releases.map(({ publisher }) => (publisher?.split(" ") ?? []) as [AuditEntry["by"], string?]);
  const ids = publishers.flatMap(([, id]) => id ?? []);
  const known = await view.db
    .select({ id: tokens.id, label: tokens.label })
    .from(tokens)
    .where(inArray(tokens.id, ids));
  return releases.map(({ number, published, milliseconds, message }, index) => {
    const [by, id] = publishers[index]!;
    return {
      number,
      published: published.toISOString(),
      by,
      token: id ? { id, label: known.find((token) => token.id === id)?.label ?? undefined } : undefined,
      seconds: milliseconds === null ? undefined : milliseconds / 1000,
      message: message ?? undefined,
    };
  });
}
