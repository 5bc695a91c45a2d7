const SECRETS: [pattern: RegExp, standIn: string][] = [
  // Any part of an address may be the secret: a password, a list's key, or a callback's host.
  [/\b(?!file:)[a-z][a-z\d+]{0,20}:\/\/[^\s"”]+/gi, "[address]"],
  [/(?:"[^"@]{1,64}"|[^\s<>"“@(),;:]{1,64})(?:@|%40)[^\s<>"”(),;:]+/g, "[email]"],
  [/tracings_[\w-]{43}|whsec_[\w+/=]+|[\da-f]{40,}/g, "[secret]"],
];
const LONGEST = 2000;
/** PostgreSQL's class of errors whose messages quote a value. */
const DATA_EXCEPTION = /^22...$/;

/** A message without addresses, email addresses, tokens, or the keys of lists and subscriptions. */
export function withoutSecrets(text: string): string {
  const hidden = SECRETS.reduce((rest, [pattern, standIn]) => rest.replace(pattern, standIn), text);
  return hidden.slice(0, LONGEST);
}

export interface SafeError {
  type: string;
  code?: string;
  message: string;
  /** The frames alone. */
  stack: string;
}

/** What may be told of an unexpected error. Its other properties often hold the data that it failed on. */
export function safeError(error: unknown): SafeError {
  if (!(error instanceof Error)) return { type: typeof error, message: withoutSecrets(String(error)), stack: "" };
  // A failed query's own message lists all its parameters. The reason is in the driver's.
  const cause: unknown = error instanceof AggregateError ? error.errors[0] : error.cause;
  const frames = error.stack?.replace(error.message, "").match(/^ +at .*/gm) ?? [];
  const stack = frames.join("\n");
  if (cause) return { ...safeError(cause), stack };
  const { code } = error as NodeJS.ErrnoException;
  const message = DATA_EXCEPTION.test(code ?? "") ? error.message.replace(/".*"/s, "[value]") : error.message;
  return { type: error.name, code, message: withoutSecrets(message), stack };
}

export function safeErrorText(error: unknown): string {
  const { type, message, stack } = safeError(error);
  return `${type}: ${message}\n${stack}`.trimEnd();
}
