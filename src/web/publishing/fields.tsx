import type { ZodType } from "zod";
import { messageOf, Problem } from "../../base/problem.js";
import { Choice, Input, Select, TextArea } from "../components/forms.js";
import type { Html } from "../reader.js";

/** One control of a form, for one member of a document that the API takes too. */
export interface Field {
  /** The member's path, such as `marc.language`. */
  name: string;
  label: string;
  hint?: string;
  /** One line of text, if absent. */
  kind?: "prose" | "lines" | "json" | "number" | "flag" | "date";
  /** Makes it a menu. `yes` and `no` stand for true and false. */
  options?: [value: string, name: string][];
}

type Members = Record<string, unknown>;

export const SYNTAX: Field = {
  name: "format",
  label: "Syntax",
  options: [
    ["", "As the file’s name says"],
    ["ntriples", "N-Triples"],
    ["nquads", "N-Quads"],
    ["turtle", "Turtle"],
    ["trig", "TriG"],
    ["rdfxml", "RDF/XML"],
    ["jsonld", "JSON-LD"],
    ["ndjsonld", "JSON-LD, one document a line"],
    ["marc", "MARC 21"],
    ["marcxml", "MARCXML"],
  ],
};

export function Controls({ fields, typed }: { fields: Field[]; typed: URLSearchParams }): Html {
  return (
    <>
      {fields.map(({ kind, options, ...shared }) => {
        const value = typed.get(shared.name) ?? "";
        if (options) return <Select {...shared} options={options} value={value} />;
        if (kind === "flag") return <Choice {...shared} checked={value !== "" && value !== "no"} />;
        if (kind === "prose" || kind === "lines" || kind === "json")
          return <TextArea {...shared} rows={3} spellcheck={kind === "prose"} dir="auto" value={value} />;
        return <Input {...shared} type={kind === "date" ? kind : "text"} dir="auto" value={value} />;
      })}
    </>
  );
}

/** A document as the form shows it. */
export function typedFrom(fields: Field[], document: object): URLSearchParams {
  const typed = new URLSearchParams();
  for (const { name, kind } of fields) {
    const value = name.split(".").reduce<unknown>((members, key) => (members as Members | undefined)?.[key], document);
    if (value === undefined) continue;
    if (kind === "json") typed.set(name, JSON.stringify(value, null, 2));
    else if (typeof value === "boolean") typed.set(name, value ? "yes" : "no");
    else typed.set(name, [value].flat().join("\n"));
  }
  return typed;
}

/** The document that a form gives. Members that it has no field for stay as they are in `earlier`. */
export function documentFrom<T>(fields: Field[], typed: URLSearchParams, schema: ZodType<T>, earlier: object = {}): T {
  const document = fields.reduce(
    (members, field) => withMember(members, field.name.split("."), valueOf(field, typed)) ?? {},
    earlier as Members,
  );
  const { data, error } = schema.safeParse(document);
  if (!error) return data;
  const faults = error.issues.slice(0, 5).map(({ path, message }) => {
    const field = fields.find(({ name }) => `${path.join(".")}.`.startsWith(`${name}.`));
    const rest = path.slice(field?.name.split(".").length ?? 0);
    const place = [field?.label ?? [], rest.map((step) => (typeof step === "number" ? `entry ${step + 1}` : step))];
    const isMissing = field && valueOf(field, typed) === undefined;
    return `${place.flat().join(", ")}: ${isMissing ? "this is needed" : message}.`;
  });
  throw new Problem(faults.join(" "));
}

function linesIn(text: string): string[] {
  return text.split("\n").flatMap((line) => line.trim() || []);
}

function valueOf({ name, label, kind, options }: Field, typed: URLSearchParams): unknown {
  const text = (typed.get(name) ?? "").replaceAll("\r\n", "\n").trim();
  if (!text) return undefined;
  if (kind === "flag") return true;
  if (options && (text === "yes" || text === "no")) return text === "yes";
  if (kind === "lines") return linesIn(text);
  if (kind === "number") {
    if (/^\d*\.?\d+$/.test(text)) return Number(text);
    throw new Problem(`${label}: “${text}” is not a number such as 2 or 0.5.`);
  }
  try {
    return kind === "json" ? JSON.parse(text) : text;
  } catch (error) {
    throw new Problem(`${label}: this is not JSON (${messageOf(error)}).`);
  }
}

/** Leaves no undefined member, and no empty object. */
function withMember(members: Members, [key, ...rest]: string[], value: unknown): Members | undefined {
  const inner = rest.length > 0 ? withMember((members[key!] ?? {}) as Members, rest, value) : value;
  const entries = Object.entries({ ...members, [key!]: inner }).filter(([, each]) => each !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
