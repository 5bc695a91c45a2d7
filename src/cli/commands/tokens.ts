import type { AuditEntry } from "../../log/read/audit.js";
import type { Token } from "../../store/tokens.js";
import { type Api, type ConnectionOptions, datasetPath, withApi } from "../api.js";
import { routesFor } from "../routes.js";
import { print, printJson, tell } from "../output/terminal.js";

interface TokenOptions extends ConnectionOptions {
  label?: string;
  scope?: string[];
  expires?: string;
}

function rightsOf({ scopes, datasets }: Token): string {
  return scopes.join(",") + (datasets.length > 0 ? ` on ${datasets.join(",")}` : "");
}

function lifeOf({ expires }: Token): string {
  if (!expires) return "never expires";
  return `${new Date(expires) > new Date() ? "expires" : "expired"} ${expires}`;
}

export function createToken(datasets: string[], options: TokenOptions): Promise<void> {
  const work = async (api: Api): Promise<void> => {
    const { label, scope, expires } = options;
    const scopes = scope?.flatMap((text) => text.toLowerCase().match(/[^\s,]+/g) ?? []);
    const body = JSON.stringify({ datasets, scopes, expires, label });
    const made = await api.json<Token & { token: string }>("POST", "/tokens", { type: "application/json", body });
    if (options.json) return printJson(made);
    tell(`Token ${made.id} has ${rightsOf(made)}, and ${lifeOf(made)}. It is shown only this once:`);
    print(made.token);
  };
  return withApi(routesFor.tokens, options, work, { creates: true });
}

export function listTokens(options: ConnectionOptions): Promise<void> {
  return withApi(routesFor.tokens, options, async (api) => {
    const tokens = await api.json<Token[]>("GET", "/tokens");
    if (options.json) return printJson(tokens);
    if (tokens.length === 0) tell("There are no tokens, so nobody can write over HTTP.");
    for (const token of tokens)
      print([token.id, token.created, rightsOf(token), lifeOf(token), token.label ?? ""].join("  ").trim());
  });
}

export function revokeToken(id: string, options: ConnectionOptions): Promise<void> {
  return withApi(routesFor.tokens, options, async (api) => {
    const revoked = await api.json("DELETE", `/tokens/${encodeURIComponent(id)}`);
    if (options.json) printJson(revoked);
    else print(`Token ${id} is revoked.`);
  });
}

export function audit(dataset: string, options: ConnectionOptions & { after?: string }): Promise<void> {
  return withApi(routesFor.tokens, options, async (api) => {
    for (let after = options.after, more = true; more;) {
      const path = datasetPath(dataset, "/audit");
      const { releases, next } = await api.json<{ releases: AuditEntry[]; next?: string }>("GET", path, {
        query: { after },
      });
      for (const entry of releases) {
        const { number, published, by = "not recorded", token } = entry;
        print(
          options.json ? JSON.stringify(entry) : [number, published, by, token?.id, token?.label].join("  ").trim(),
        );
      }
      [after, more] = [String(releases.at(-1)?.number), !!next];
    }
  });
}
