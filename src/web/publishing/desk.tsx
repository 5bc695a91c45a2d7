import type { Child } from "hono/jsx";
import { limits } from "../../base/limits.js";
import { Problem } from "../../base/problem.js";
import { titleOf } from "../../formats/records.js";
import { admit, requireWritable } from "../../http/access.js";
import type { Call } from "../../http/route.js";
import { datasetOrNew } from "../../log/datasets.js";
import type { Dataset } from "../../store/schema/log.js";
import type { Scope } from "../../store/schema/tokens.js";
import { lackOf, type Token } from "../../store/tokens.js";
import { Notice, Tabs } from "../components/blocks.js";
import { Layout } from "../components/layout.js";
import { fieldsOf } from "../form.js";
import { type Page, sendPage } from "../page.js";
import { readerOf } from "../reader.js";
import { clipped } from "../wording.js";
import { signedIn } from "./session.js";
import { signInPage, SignOut } from "./sign-in.js";

const TABS = {
  Upload: { path: "", scope: "publish" },
  Retire: { path: "/retire", scope: "publish" },
  Crawl: { path: "/crawl", scope: "manage" },
  Settings: { path: "/settings", scope: "manage" },
  Subscribers: { path: "/subscribers", scope: "manage" },
} as const;

/** Messages name the command's options. The forms call them otherwise. */
const OPTIONS: Record<string, string> = {
  "--allow-older": "“Take older MARC records”",
  "--base": "“Base IRI”",
  "--date": "Date",
  "--every": "How often",
  "--format": "“Syntax”",
  "--partial": "“Only a part of the dataset”",
  "--skip-bad-records": "“Leave out damaged MARC records”",
};

export function inFormWords(message: string): string {
  return message.replace(/(?<!\S)--[a-z-]+/g, (option) => OPTIONS[option] ?? option);
}

/** A request by someone who may publish to the dataset in its path. The dataset need not exist yet. */
export class Desk {
  constructor(
    readonly call: Call,
    readonly dataset: Dataset,
  ) {}

  to(path = ""): string {
    return `${readerOf(this.call).root}/publishing/${this.dataset.name}${path}`;
  }

  /** With the dataset as it is by now. */
  async afresh(): Promise<Desk> {
    return new Desk(this.call, await datasetOrNew(this.call.service.store.db, this.dataset.name));
  }

  fields(): Promise<URLSearchParams> {
    return fieldsOf(this.call, limits.publisherFormLength);
  }

  send(tab: keyof typeof TABS, title: string, content: Child, problem?: Problem): Response {
    const { call, dataset } = this;
    const tabs = Object.entries(TABS).filter(([, { scope }]) => !lackOf(call.bearer as Token, scope));
    return sendPage(
      call,
      <Layout title={title} dataset={dataset.id ? dataset : undefined} section="Publish">
        <div class="desk">
          <Tabs label="Publishing" pages tabs={tabs.map(([name, { path }]) => [name, this.to(path), name === tab])} />
          <SignOut />
        </div>
        {!dataset.id && <p class="kicker">{titleOf(dataset)}, a new dataset</p>}
        <h1>{title}</h1>
        {call.service.readOnly && <Notice tone="warning">This server is read-only, so no form here works.</Notice>}
        {problem && <Notice tone="bad">{clipped(inFormWords(problem.message), 3000)}</Notice>}
        {content}
      </Layout>,
      { secret: true, status: problem?.status },
    );
  }
}

type Handler = (desk: Desk) => Response | Promise<Response>;

/** The pages at one path under a dataset's desk. Every one of them checks the token. */
export function deskPages(path: string, scope: Scope, handlers: { get?: Handler; post?: Handler }): Page[] {
  return Object.entries(handlers).map(([method, handle]) => ({
    method: method === "post" ? method : undefined,
    path: `/publishing/:dataset${path}`,
    async handle(call) {
      const [token, name] = [await signedIn(call), call.datasetName];
      if (!token) {
        const { pathname, search } = new URL(call.http.req.url);
        const here = readerOf(call).root + pathname.slice(pathname.indexOf(`/publishing/${name}`));
        if (method === "get") return signInPage(call, here + search);
        const problem = new Problem("You are not signed in, so nothing was done. Sign in, and send it again.", 403);
        return signInPage(call, handlers.get ? here : "", problem);
      }
      admit(call, token, scope);
      if (method === "post") requireWritable(call);
      return handle(new Desk(call, await datasetOrNew(call.service.store.db, name)));
    },
  }));
}
