import { z } from "zod";
import { absoluteIri, plainText } from "../../authority/settings.js";
import { limits } from "../../base/limits.js";
import { formatOf } from "../../log/intake/formats.js";
import { expandIfKnown } from "../../rdf/namespaces.js";
import { type Definition, SOURCE_KINDS } from "../../store/schema/crawls.js";

const text = plainText.trim().min(1).max(8000);
const isAddress = (value: string): boolean => {
  const url = URL.parse(value);
  return !!url && /^https?:\/\//i.test(value) && !url.username && !url.password;
};
const AN_ADDRESS = "must start with http:// or https://, and hold no user name or password";
const list = <T>(item: z.ZodType<T>, most: number): z.ZodOptional<z.ZodArray<z.ZodType<T>>> =>
  z.array(item).min(1, "must not be empty").max(most).optional();

export const definitionSchema = z.strictObject({
  source: text
    .refine((value) => isAddress(value) || /^[a-z]+(-[a-z]+)+$/.test(value), AN_ADDRESS)
    .describe("A site, a dataset's IRI, a description, a dump, an endpoint, a feed, or the name of a preset."),
  parts: list(text.refine(isAddress, AN_ADDRESS), limits.dumpParts).describe("Further parts of a dump."),
  kind: z.enum(SOURCE_KINDS).optional().describe("The way in to take, where another would be chosen."),
  dataset: text.optional().describe("Which of several datasets at the source: its IRI or label."),
  every: text
    .max(100)
    .optional()
    .describe("Such as 6h, weekly or never. By default, as often as the source says that it changes, or else daily."),
  classes: list(text.overwrite(expandIfKnown).pipe(absoluteIri), 1000).describe(
    "Keeps only entities of these classes.",
  ),
  prefixes: list(text.pipe(absoluteIri), 1000).describe(
    "Keeps only entities whose IRIs start so, and those in `iris`.",
  ),
  iris: list(text, limits.harvestedIris).describe("Keeps only these entities, and those under `prefixes`."),
  watchlists: list(text, 100).describe("For a preset: the addresses or keys of watch lists on this service."),
  open: z.boolean().optional().describe("For a preset: any watch list that names the dataset adds its headings."),
  graph: absoluteIri.optional().describe("The graph at an endpoint."),
  format: text.refine(formatOf, "is not a syntax that can be read").optional().describe("The syntax of a dump."),
  contexts: z.record(z.string(), z.string()).optional().describe("The text of JSON-LD contexts, by their addresses."),
  rate: z.number().min(0.001).max(1000).optional().describe("Requests a second to one host. The default is 1."),
  concurrency: z.int().min(1).max(64).optional().describe("Requests under way at once. The default is 4."),
  contact: z
    .string()
    .regex(/^[\x20-\x7e]{1,200}$/, "must be up to 200 ASCII characters")
    .optional()
    .describe("A mail or web address for the User-Agent."),
  maxBytes: z.int().min(1).optional().describe("The largest dump, unpacked. Only the operator may raise it."),
  allowPrivate: z.boolean().optional().describe("Lets the crawl reach private addresses. Only the operator's counts."),
}) satisfies z.ZodType<Definition>;
