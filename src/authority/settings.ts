import { z } from "zod";
import { GENID_PATH } from "../rdf/blank/skolem.js";
import { encodeIri, isAbsoluteIri } from "../rdf/terms.js";
import { FREQUENCIES } from "./frequencies.js";
import { marcSettings } from "./marc/settings.js";

export const plainText = z
  .string()
  .refine((text) => text.isWellFormed() && !text.includes("\0"), { error: "must be plain text", abort: true });

export const absoluteIri = plainText.refine(
  (text) => isAbsoluteIri(text) && encodeIri(text) === text,
  "must be an absolute IRI",
);

const predicates = z.array(absoluteIri).optional();

export const settingsSchema = z.strictObject({
  title: plainText.optional(),
  description: plainText.optional(),
  publisher: plainText.optional(),
  license: absoluteIri.optional(),
  authority: absoluteIri.optional().describe("The publisher's own IRI."),
  uriSpace: absoluteIri.optional().describe("What the entities' IRIs start with. Measured by default."),
  sparqlEndpoint: absoluteIri.optional().describe("An endpoint that holds the same data."),
  parentSitemap: absoluteIri.optional().describe("The sitemap at the entities' host that delegates to this dataset's."),
  dynamics: z
    .strictObject({ frequency: z.enum(FREQUENCIES).optional(), regular: z.boolean().optional() })
    .optional()
    .describe("How the dataset changes. Measured from its releases by default."),
  language: z
    .string()
    .regex(/^[a-z]{2,8}(-[a-z0-9]{1,8})*$/i, "must be a language tag")
    .optional()
    .describe("The language whose heading names an entity. English by default."),
  genidBase: absoluteIri
    .endsWith(GENID_PATH)
    .optional()
    .describe("Where blank nodes are named. Fixed at the first release."),
  detectMoves: z.boolean().optional().describe("On by default."),
  withhold: predicates.describe("Predicates that are never published, nor the blank nodes under them."),
  predicates: z
    .strictObject({
      headings: predicates,
      labelLinks: predicates,
      labelTexts: predicates,
      identifiers: predicates,
      retired: z
        .array(z.union([absoluteIri, z.strictObject({ predicate: absoluteIri, value: plainText.optional() })]))
        .optional(),
      successors: predicates,
      candidates: predicates,
      retires: predicates,
      replaces: predicates,
    })
    .optional()
    .describe("The dataset's own predicates, beside those of the known vocabularies."),
  marc: marcSettings.optional(),
});

export type Settings = z.infer<typeof settingsSchema>;
