import { limits } from "../../base/limits.js";
import { Problem } from "../../base/problem.js";
import { counted } from "../../base/wording.js";
import { titleOf } from "../../formats/records.js";
import type { Call } from "../../http/route.js";
import { datasetOrNew, listDatasets } from "../../log/datasets.js";
import { lackOf, type Token } from "../../store/tokens.js";
import { Input, Refusal } from "../components/forms.js";
import { Layout } from "../components/layout.js";
import { fieldsOf } from "../form.js";
import { orRefusal, type Page, seeOther, sendPage } from "../page.js";
import { type Html, readerOf, useReader } from "../reader.js";
import { signedIn, signIn, signOut } from "./session.js";

/** `next` is where to go afterwards. */
export function signInPage(call: Call, next: string, problem?: Problem): Response {
  return sendPage(
    call,
    <Layout title="Sign in" section="Publish">
      <h1>Sign in to publish</h1>
      <p class="lead">Upload dumps, retire headings, set up crawls, and see what your subscribers need.</p>
      <Refusal problem={problem} />
      <form method="post" action={`${readerOf(call).root}/publishing`}>
        <input type="hidden" name="next" value={next} />
        <Input
          label="Token"
          hint={
            <>
              Whoever runs this service makes one with <code>tracings token create DATASET</code>. You stay signed in
              for {limits.signInHours} hours.
            </>
          }
          type="password"
          name="token"
          autocomplete="current-password"
          required
        />
        <button class="primary">Sign in</button>
      </form>
    </Layout>,
    { secret: true, status: problem?.status },
  );
}

export function SignOut(): Html {
  return (
    <form method="post" action={`${useReader().root}/publishing`}>
      <button name="out">Sign out</button>
    </form>
  );
}

async function datasetsPage(call: Call, token: Token): Promise<Response> {
  const { root } = readerOf(call);
  const { db } = call.service.store;
  const first = !lackOf(token, "publish") ? "" : !lackOf(token, "manage") ? "/settings" : undefined;
  const names = first === undefined ? [] : token.datasets;
  const datasets = token.scopes.includes("operate")
    ? await listDatasets(db)
    : await Promise.all(names.map((name) => datasetOrNew(db, name)));
  return sendPage(
    call,
    <Layout title="Publish" section="Publish">
      <h1>Publish</h1>
      <p class="lead">
        You are signed in with the token <bdi>{token.label ?? token.id}</bdi>.{" "}
        {first === undefined ? "It is not for publishing." : "Choose a dataset."}
      </p>
      <ul class="list">
        {datasets.map((dataset) => (
          <li>
            <a class="term" href={`${root}/publishing/${dataset.name}${first}`}>
              <bdi>{titleOf(dataset)}</bdi>
            </a>
            <small class="remarks">
              {dataset.releases === 0
                ? "Nothing is published yet."
                : `${counted(dataset.entities, "entity", "entities")}, ${counted(dataset.releases, "release")}`}
            </small>
          </li>
        ))}
      </ul>
      <SignOut />
    </Layout>,
    { secret: true },
  );
}

/** Only a path on this server. */
function destination(call: Call, next: string): string {
  return /^(\/[\w.~%-]+)+(\?[!-~]*)?$/.test(next) ? next : `${readerOf(call).root}/publishing`;
}

function withCookie(location: string, cookie: string): Response {
  const response = seeOther(location);
  response.headers.set("set-cookie", cookie);
  return response;
}

export const signInPages: Page[] = [
  {
    path: "/publishing",
    async handle(call) {
      const token = await signedIn(call);
      return token ? datasetsPage(call, token) : signInPage(call, call.query.search.get("next") ?? "");
    },
  },
  {
    method: "post",
    path: "/publishing",
    async handle(call) {
      const fields = await fieldsOf(call, limits.formLength);
      const next = fields.get("next") ?? "";
      const cookie = await orRefusal(fields.has("out") ? signOut(call) : signIn(call, fields.get("token") ?? ""));
      return cookie instanceof Problem ? signInPage(call, next, cookie) : withCookie(destination(call, next), cookie);
    },
  },
];
