export type ProblemStatus =
  400 | 401 | 403 | 404 | 405 | 406 | 409 | 410 | 412 | 413 | 415 | 416 | 422 | 429 | 500 | 502 | 503 | 507;

/** A refusal that the user can act on. Its message names the cause, the place and the remedy. */
export class Problem extends Error {
  constructor(
    message: string,
    readonly status: ProblemStatus = 400,
    /** Further members of the `application/problem+json` document. */
    readonly members: Record<string, unknown> = {},
    readonly headers: Record<string, string> = {},
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
