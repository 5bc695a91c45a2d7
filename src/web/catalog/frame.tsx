/* What the pages of one watch list share. */
import type { Child } from "hono/jsx";
import { Problem } from "../../base/problem.js";
import { requireWritable } from "../../http/access.js";
import type { Call } from "../../http/route.js";
import { listOf, managedList } from "../../http/routes/list-calls.js";
import type { List } from "../../store/schema/lists.js";
import { titleOfList } from "../../subscriptions/reports/feeds.js";
import { Notice, Tabs } from "../components/blocks.js";
import { Layout } from "../components/layout.js";
import { Copyable } from "../components/text.js";
import { sendPage } from "../page.js";
import { type Html, readerOf } from "../reader.js";

/** A list, as opened by one of its two keys. */
export interface Opened {
  list: List;
  manages: boolean;
  /** Where its pages start, and the same in full. */
  path: string;
  address: string;
}

/** A form that was not taken, with what was typed into it. */
export interface Refused {
  problem: Problem;
  fields: URLSearchParams;
}

const TABS = {
  Overview: "",
  Report: "/report",
  Headings: "/entries",
  Notifications: "/subscriptions",
  "Wanted headings": "/wanted",
  "Corrected records": "/records",
};

export async function opened(call: Call): Promise<Opened> {
  const tail = `/watchlists/${call.path.key}`;
  return { ...(await listOf(call)), path: readerOf(call).root + tail, address: call.service.baseUrl + tail };
}

export async function openedToChange(call: Call): Promise<Opened> {
  requireWritable(call);
  await managedList(call);
  return opened(call);
}

export function sendListPage(
  call: Call,
  at: Opened,
  tab: keyof typeof TABS,
  content: Child,
  problem?: Problem,
): Response {
  const title = titleOfList(at.list);
  return sendPage(
    call,
    <Layout title={`${tab} · ${title}`} section="Watch lists">
      {(at.list.title || !at.manages) && <p class="kicker">{at.manages ? "Watch list" : "Read-only watch list"}</p>}
      <h1>
        <bdi>{title}</bdi>
      </h1>
      <Tabs
        label="Watch list"
        pages
        tabs={Object.entries(TABS).map(([name, path]) => [name, at.path + path, name === tab])}
      />
      {content}
    </Layout>,
    { secret: true, status: problem?.status, headers: problem?.headers },
  );
}

export function KeepAddress({ at }: { at: Opened }): Html {
  return (
    <Notice tone="warning">
      <p>
        <strong>Bookmark this address.</strong> It is your only way back, and cannot be recovered. Whoever has it can
        change or delete the list.
      </p>
      <Copyable text={at.address} />
    </Notice>
  );
}

export function OnlyManager({ to }: { to: string }): Html {
  return <p class="quiet">This is the list’s read-only address. To {to}, open the one for managing it.</p>;
}

/** What was typed into a field, if anything. */
export function typed(fields: URLSearchParams, name: string): string | undefined {
  const text = fields.get(name)?.trim();
  if (text?.includes("\0")) throw new Problem(`The field “${name}” holds a NUL character.`);
  return text || undefined;
}
