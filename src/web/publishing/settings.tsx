import { FREQUENCIES } from "../../authority/frequencies.js";
import { sha256 } from "../../base/hash.js";
import { Problem } from "../../base/problem.js";
import { setSettings } from "../../log/datasets.js";
import type { Dataset } from "../../store/schema/log.js";
import { Notice } from "../components/blocks.js";
import { orRefusal, type Page, seeOther } from "../page.js";
import { type Desk, deskPages } from "./desk.js";
import { Controls, documentFrom, type Field, typedFrom } from "./fields.js";

const MEASURED: [string, string] = ["", "As measured from the releases"];

const ABOUT: Field[] = [
  { name: "title", label: "Title" },
  { name: "description", label: "Description", kind: "prose" },
  { name: "publisher", label: "Publisher" },
  { name: "license", label: "Licence", hint: "Its address." },
  {
    name: "language",
    label: "Language",
    hint: "Of the heading that names an entity: a tag such as de. English by default.",
  },
];

const GROUPS: Record<string, Field[]> = {
  "Reading dumps": [
    {
      name: "detectMoves",
      label: "Detect moves",
      options: [
        ["", "Yes, by default"],
        ["no", "No"],
      ],
    },
    {
      name: "withhold",
      label: "Withheld properties",
      hint: "One IRI a line. Later releases leave them out; what is published stays.",
      kind: "lines",
    },
    {
      name: "predicates",
      label: "The dataset’s own predicates",
      hint: 'JSON, such as {"successors": ["https://example.org/replacedBy"]}.',
      kind: "json",
    },
    { name: "genidBase", label: "Where blank nodes are named", hint: "Fixed at the first release." },
  ],
  MARC: [
    { name: "marc.language", label: "Language of MARC headings", hint: "A tag such as en." },
    { name: "marc.withhold", label: "Withheld fields", hint: "One a line, such as 670, 9XX or 040$a.", kind: "lines" },
    { name: "marc.vocabularies", label: "Source codes", hint: "One a line, as in $2.", kind: "lines" },
    {
      name: "marc.templates",
      label: "From record numbers to IRIs",
      hint: 'JSON, such as [{"template": "https://example.org/names/{id}"}].',
      kind: "json",
    },
  ],
  "For crawlers": [
    { name: "authority", label: "The publisher’s IRI" },
    { name: "uriSpace", label: "What the entities’ IRIs start with", hint: "Measured by default." },
    { name: "sparqlEndpoint", label: "SPARQL endpoint", hint: "One that holds the same data." },
    { name: "parentSitemap", label: "Parent sitemap", hint: "At the entities’ host." },
    {
      name: "dynamics.frequency",
      label: "How often it changes",
      options: [MEASURED, ...FREQUENCIES.map((each): [string, string] => [each, each])],
    },
    {
      name: "dynamics.regular",
      label: "Whether it does so regularly",
      options: [MEASURED, ["yes", "Yes"], ["no", "No"]],
    },
  ],
};

const FIELDS = [...ABOUT, ...Object.values(GROUPS).flat()];

function versionOf({ settings }: Dataset): string {
  return sha256(JSON.stringify(settings));
}

function settingsPage(desk: Desk, typed = typedFrom(FIELDS, desk.dataset.settings), problem?: Problem): Response {
  return desk.send(
    "Settings",
    "Settings",
    <form method="post" action={desk.to("/settings")}>
      {desk.call.query.search.has("saved") && <Notice tone="good">The settings are saved.</Notice>}
      <p class="lead">They hold from now on. What is published never changes.</p>
      <input type="hidden" name="seen" value={versionOf(desk.dataset)} />
      <Controls fields={ABOUT} typed={typed} />
      {Object.entries(GROUPS).map(([title, fields]) => (
        <details class="options" open={!!problem}>
          <summary>{title}</summary>
          <Controls fields={fields} typed={typed} />
        </details>
      ))}
      <button class="primary">Save</button>
    </form>,
    problem,
  );
}

async function save({ call, dataset }: Desk, typed: URLSearchParams): Promise<void> {
  const { settingsSchema } = await import("../../authority/settings.js");
  // An old form must not quietly undo what someone else has withheld since.
  await setSettings(call.service.store, dataset.name, (current) => {
    if (typed.get("seen") === versionOf(current)) return documentFrom(FIELDS, typed, settingsSchema, current.settings);
    throw new Problem(
      "The settings have changed since this form was opened. Save again to put yours in their place.",
      409,
    );
  });
}

export const settingsPages: Page[] = deskPages("/settings", "manage", {
  get: (desk) => settingsPage(desk),
  async post(desk) {
    const typed = await desk.fields();
    const problem = await orRefusal(save(desk, typed));
    return problem ? settingsPage(await desk.afresh(), typed, problem) : seeOther(desk.to("/settings?saved=1"));
  },
});
