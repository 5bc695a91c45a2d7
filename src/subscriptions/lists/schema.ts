import { z } from "zod";
import { plainText } from "../../authority/settings.js";
import { limits } from "../../base/limits.js";

const text = plainText.trim().min(1, { abort: true }).max(limits.entityIriBytes);
const texts = z.array(text).optional();

export const titleSchema = z.strictObject({ title: text.max(200) });

export const contentsSchema = z.strictObject({
  entries: z
    .array(z.union([text, z.strictObject({ entry: text, records: texts })]))
    .optional()
    .describe("Identifiers or headings, with the numbers of the local records that use them."),
  wanted: z.array(text).max(limits.wantedAtOnce).optional().describe("Headings or identifiers that do not exist yet."),
  rules: z
    .array(
      z.strictObject({
        dataset: text.optional(),
        class: text.optional(),
        prefix: text.optional(),
        under: text.optional(),
      }),
    )
    .max(limits.listRules)
    .optional()
    .describe("Each takes in the entities that meet all its conditions. With none, the whole dataset."),
});

export const newListSchema = contentsSchema.extend({
  title: titleSchema.shape.title.optional(),
  datasets: texts.describe("Without any, all."),
});

export type ListDocument = z.infer<typeof newListSchema>;
