import { z } from "zod";
import { plainText } from "../authority/settings.js";
import { DEFAULT_SCOPES, SCOPES } from "../store/schema/tokens.js";

export const tokenSchema = z.strictObject({
  datasets: z.array(z.string()).default([]).describe("The datasets that the token is for. They need not exist yet."),
  scopes: z.array(z.enum(SCOPES)).min(1).default(DEFAULT_SCOPES),
  expires: z.string().optional().describe("A duration from now, a time, or the last day. Never, if absent."),
  label: plainText.optional(),
});

export type TokenOrder = z.infer<typeof tokenSchema>;
