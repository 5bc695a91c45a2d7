import { limits } from "../../base/limits.js";
import { Problem } from "../../base/problem.js";
import { checked } from "../../http/body.js";
import { limitRate } from "../../http/rate.js";
import type { Call } from "../../http/route.js";
import { fetchForList } from "../../sources/presets/watchlists.js";
import { addToList } from "../../subscriptions/lists/lists.js";
import { stillWanted, wantedEntry, withdrawWanted } from "../../subscriptions/lists/wanted.js";
import { Empty, Pager } from "../components/blocks.js";
import { Input, Refusal } from "../components/forms.js";
import { Text } from "../components/text.js";
import { fieldsOf } from "../form.js";
import { orRefusal, type Page, seeOther } from "../page.js";
import { clipped } from "../wording.js";
import { OnlyManager, type Opened, opened, openedToChange, type Refused, sendListPage, typed } from "./frame.js";
import { LONGEST, PER_PAGE } from "./names.js";

async function wantedPage(call: Call, at: Opened, refused?: Refused): Promise<Response> {
  const [all, path] = [await stillWanted(call.service, at.list), `${at.path}/wanted`];
  const page = Math.max(1, Math.min(call.query.number("page") ?? 1, Math.ceil(all.length / PER_PAGE)));
  const content = (
    <>
      <h2>Ask for a missing heading</h2>
      <p>
        When it is established, it comes up in your report and your mail, once. The publisher sees that it is wanted,
        but not by whom.
      </p>
      <Refusal problem={refused?.problem} />
      {at.manages ? (
        <form method="post" action={path}>
          <Input
            label="Heading or identifier"
            name="wanted"
            required
            dir="auto"
            value={refused?.fields.get("wanted") ?? ""}
          />
          <button class="primary">Ask for it</button>
        </form>
      ) : (
        <OnlyManager to="ask for one" />
      )}
      <h2>Still waiting</h2>
      {all.length === 0 && (
        <Empty title="The list is waiting for nothing.">
          <p>
            Those that have appeared are in <a href={`${at.path}/report`}>the report</a>.
          </p>
        </Empty>
      )}
      <ul class="list">
        {all.slice((page - 1) * PER_PAGE, page * PER_PAGE).map((text) => (
          <li>
            <form method="post" action={path} class="subscriber">
              <span class="term">
                <Text>{clipped(text, LONGEST)}</Text>
              </span>
              {at.manages && (
                <button name="withdraw" value={text}>
                  Withdraw
                </button>
              )}
            </form>
          </li>
        ))}
      </ul>
      <Pager previous={page > 1 && `?page=${page - 1}`} next={all.length > page * PER_PAGE && `?page=${page + 1}`} />
    </>
  );
  return sendListPage(call, at, "Wanted headings", content, refused?.problem);
}

async function carryOut(call: Call, { list }: Opened, fields: URLSearchParams): Promise<void> {
  const [{ service }, withdrawn, text] = [call, typed(fields, "withdraw"), typed(fields, "wanted")];
  if (withdrawn) return withdrawWanted(service, list, withdrawn);
  if (!text) throw new Problem("Type the heading that you are missing.");
  await limitRate(call, "listChangesPerHour");
  checked({ wanted: [text] }, (await import("../../subscriptions/lists/schema.js")).contentsSchema);
  const { counts } = await addToList(service, list, { entries: [wantedEntry(text)] });
  if (counts.exists > 0)
    throw new Problem(`“${text}” exists already, so you can use it now. To watch it, add it under Headings.`, 409);
  await fetchForList(service, list);
}

export const wantedPages: Page[] = [
  { path: "/watchlists/:key/wanted", handle: async (call) => wantedPage(call, await opened(call)) },
  {
    method: "post",
    path: "/watchlists/:key/wanted",
    async handle(call) {
      const [at, fields] = [await openedToChange(call), await fieldsOf(call, limits.formLength)];
      const problem = await orRefusal(carryOut(call, at, fields));
      return problem instanceof Problem ? wantedPage(call, at, { problem, fields }) : seeOther(`${at.path}/wanted`);
    },
  },
];
