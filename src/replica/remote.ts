import { messageOf, Problem } from "../base/problem.js";
import { createOutbound, type Outbound } from "../net/client.js";
import { failureOf, Refusal, retrying, type RetryOptions, Transient } from "../net/retry.js";

export interface RemoteOptions extends RetryOptions {
  /** Milliseconds of silence after which a request has failed. The default is two minutes. */
  timeout?: number;
  /** Sends the requests. The default reaches private addresses too. */
  outbound?: Pick<Outbound, "fetch">;
}

/** A server that the user named, and that may therefore be a private one. */
export class Remote {
  /** The address without its query, which may hold a key. */
  readonly name: string;
  readonly url: URL;
  private readonly outbound: Pick<Outbound, "fetch">;

  constructor(
    address: string,
    private readonly options: RemoteOptions,
  ) {
    // Neither message repeats the address, since it may hold a password.
    if (!/^https?:\/\//i.test(address) || !URL.canParse(address))
      throw new Problem("The address of a dataset or a store is a URL that starts with http:// or https://.");
    this.url = new URL(address);
    if (this.url.username || this.url.password)
      throw new Problem(
        `The address at ${this.url.host} must not hold credentials. A store's go in TRACINGS_STORE_USER and TRACINGS_STORE_PASSWORD.`,
      );
    this.name = this.url.origin + this.url.pathname;
    this.outbound = options.outbound ?? createOutbound({ allowPrivate: true, timeout: options.timeout ?? 120_000 });
  }

  async fetch(url: string, init: RequestInit = {}): Promise<Response> {
    // A signal of its own for each request, or a long run would pile listeners on the shared one.
    const signal = this.options.signal && AbortSignal.any([this.options.signal]);
    try {
      return await this.outbound.fetch(url, { ...init, signal });
    } catch (error) {
      throw new Transient(messageOf(error).replace(url, this.name));
    }
  }

  /** Runs an exchange until it succeeds or is refused. The reading belongs in it, since a body can break off. */
  retrying<T>(exchange: () => Promise<T>): Promise<T> {
    return retrying(this.options, () =>
      exchange().catch((error: unknown) => {
        const isJudged = error instanceof Refusal || error instanceof Transient;
        if (error instanceof Problem && error.status === 413) throw new Refusal(`${this.name}: ${error.message}`);
        throw isJudged ? error : new Transient(`${this.name}: ${messageOf(error)}`);
      }),
    );
  }

  /** Throws for any answer but a success, with the server's own words less any of the `secrets`. */
  async requireSuccess(response: Response, secrets: string[] = []): Promise<void> {
    if (!response.ok) throw await failureOf(this.name, response, secrets);
  }
}
