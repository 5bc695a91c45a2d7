import type { Context } from "hono";
import type { ZodType } from "zod";
import { Gathering } from "../base/gathering.js";
import { Problem } from "../base/problem.js";
import { Addresses } from "../formats/addresses.js";
import { type View, viewOf } from "../log/datasets.js";
import type { Scope } from "../store/schema/tokens.js";
import type { Bearer } from "./access.js";
import { type ParameterName, Parameters } from "./parameters.js";
import type { Service } from "./service.js";

/** The schema library is loaded by the first request that needs it. */
export type LazySchema<T = unknown> = () => Promise<ZodType<T>>;

/** One operation of the API. The router, the access check and the OpenAPI document are all made from these. */
export interface Route {
  method: "get" | "post" | "put" | "delete";
  path: string;
  summary: string;
  /** The scope that a token needs, for the dataset in the path if there is one. Anyone may, if absent. */
  access?: Scope | "owner";
  /** It needs no token, and yet a read-only server refuses it. */
  writes?: boolean;
  query?: readonly ParameterName[];
  /** A write refuses unknown parameters, unless other people's software may add them. */
  anyQuery?: boolean;
  /** Media types of the request body, each with its schema if it has one. */
  takes?: Record<string, LazySchema | undefined>;
  /** Media types of the answer. JSON, if absent. */
  gives?: readonly string[];
  handle(call: Call): Response | Promise<Response>;
}

/** The read starts after every request that shares it has arrived, so none of them sees an old head. */
const views = new Gathering<View>();

/** One request. */
export class Call {
  readonly query: Parameters;
  /** The parts of the path, taken at once: Hono forgets them when the handler returns, and a stream reads on. */
  readonly path: Record<string, string | undefined>;
  readonly started = performance.now();
  /** Who was admitted, where a token is needed. */
  bearer?: Bearer;
  /** The dataset that the answer is read from, if any. */
  viewed?: Promise<View>;

  constructor(
    readonly service: Service,
    readonly http: Context,
  ) {
    this.query = new Parameters(new URL(http.req.url).searchParams);
    this.path = http.req.param();
  }

  get datasetName(): string {
    return this.path.dataset ?? "";
  }

  get addresses(): Addresses {
    return new Addresses(this.service.baseUrl, this.datasetName);
  }

  view(): Promise<View> {
    const [{ db }, name] = [this.service.store, this.datasetName];
    return (this.viewed = views.share(db, name, () => viewOf(db, name)));
  }

  header(name: string): string | undefined {
    return this.http.req.header(name);
  }

  /** A number in the path. Anything else there names nothing. */
  pathNumber(name: string): number {
    const text = this.path[name] ?? "";
    if (!/^\d{1,15}$/.test(text)) throw new Problem(`“${text}” is no ${name}: that is a whole number.`, 404);
    return Number(text);
  }
}

/** For `takes`: media types whose bodies have no JSON Schema. */
export function anyOf(...types: string[]): NonNullable<Route["takes"]> {
  return Object.fromEntries(types.map((type) => [type, undefined]));
}
