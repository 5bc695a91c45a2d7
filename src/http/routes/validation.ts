import { limits } from "../../base/limits.js";
import { Problem } from "../../base/problem.js";
import { figure } from "../../base/wording.js";
import { Fetcher } from "../../net/fetcher.js";
import { PrivateAddress } from "../../net/retry.js";
import { wholeText } from "../../rdf/read/source.js";
import type { Report, Subject } from "../../sources/validate/index.js";
import { outboundFor } from "../access.js";
import { bodyOf } from "../body.js";
import { limitRate } from "../rate.js";
import { sendJson } from "../reply.js";
import type { Call, Route } from "../route.js";

const PRIVATE =
  "The address leads to a private one. Use `tracings validate`, or a token on a server that runs with --allow-private.";

/** Anyone may ask, so what one request can make the service fetch is bounded, and so are the requests. */
export async function validateFor(call: Call, subject: Subject): Promise<Report> {
  await limitRate(call, "validationsPerHour");
  const { clock, stopping } = call.service;
  if ("text" in subject && subject.text.length > limits.validatedLength)
    throw new Problem(
      `The document is past the limit of ${figure(limits.validatedLength)} characters. Use \`tracings validate\`.`,
      413,
    );
  const { validate } = await import("../../sources/validate/index.js");
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), limits.validationMilliseconds);
  const signal = AbortSignal.any([stopping, deadline.signal]);
  try {
    const fetcher = new Fetcher(outboundFor(call), { rate: 10, retries: 0, clock, signal });
    return await validate(subject, fetcher, {
      fetches: limits.validationFetches,
      documentBytes: limits.validatedLength,
    });
  } catch (error) {
    if (error instanceof PrivateAddress) throw new Problem(PRIVATE, 403);
    throw signal.aborted
      ? new Problem(`The address did not answer in time: the limit is ${limits.validationMilliseconds / 1000} s.`, 502)
      : error;
  } finally {
    clearTimeout(timer);
  }
}

export const validationRoutes: Route[] = [
  {
    method: "post",
    path: "/validate",
    summary: "Check a Semantic Sitemap or an EMM feed: the body, or the document at `url`",
    query: ["url"],
    takes: { "application/xml": undefined, "application/json": undefined },
    async handle(call) {
      const url = call.query.text("url");
      const subject = url === undefined ? { text: await wholeText(bodyOf(call), limits.validatedLength) } : { url };
      return sendJson(call, await validateFor(call, subject));
    },
  },
];
