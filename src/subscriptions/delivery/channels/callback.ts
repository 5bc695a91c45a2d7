import { Problem } from "../../../base/problem.js";
import type { Subscription } from "../../../store/schema/delivery.js";
import type { Post } from "../channel.js";
import { Failure } from "../retry.js";

const TIMEOUT_MS = 20_000;
/** Enough for any challenge. The rest of an answer is not read. */
const ANSWER_BYTES = 1000;

/** One request to a subscriber. Only a 2xx succeeds, and no redirect is followed. Gives the start of the answer. */
export async function callBack(
  post: Post,
  { address: url, vouched }: Subscription,
  init: RequestInit = {},
): Promise<string> {
  const outbound = post.callbacks ?? ((!vouched && post.outbound.publicOnly) || post.outbound);
  const stop = new AbortController();
  const abort = (): void => stop.abort();
  const timer = setTimeout(abort, TIMEOUT_MS);
  post.stopping.addEventListener("abort", abort);
  try {
    post.stopping.throwIfAborted();
    const response = await outbound.fetch(url, { ...init, redirect: "manual", signal: stop.signal });
    if (!response.ok) throw refusal(response);
    return await startOf(response);
  } catch (error) {
    if (error instanceof Failure) throw error;
    throw new Failure(
      stop.signal.aborted ? `No answer came within ${TIMEOUT_MS / 1000} seconds.` : causeOf(error, url),
    );
  } finally {
    clearTimeout(timer);
    post.stopping.removeEventListener("abort", abort);
    abort();
  }
}

function refusal({ status, headers }: Response): Failure {
  const redirect = status >= 300 && status < 400 ? " Redirects are not followed." : "";
  return new Failure(`The address answered ${status}.${redirect}`, {
    isFinal: status === 410,
    retryAfter: headers.get("retry-after"),
  });
}

async function startOf({ body }: Response): Promise<string> {
  let bytes = Buffer.alloc(0);
  for await (const chunk of body ?? []) {
    bytes = Buffer.concat([bytes, chunk]);
    if (bytes.length > ANSWER_BYTES) break;
  }
  return bytes.toString();
}

/** A callback's address is often its secret, and the system's messages repeat it. */
function causeOf(error: unknown, url: string): string {
  if (error instanceof Problem && error.status === 403)
    return "The address is private, loopback or reserved, and the operator has not allowed that.";
  const reason = String(error).replace(url, "");
  const code = /\bE[A-Z_]{4,}\b/.exec(reason)?.[0] ?? (/certificate/i.test(reason) ? "invalid certificate" : undefined);
  return `The connection failed${code ? ` (${code})` : ""}.`;
}
