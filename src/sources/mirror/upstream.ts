import { buffer } from "node:stream/consumers";
import type { Validators } from "../../net/answer.js";
import type { Fetcher } from "../../net/fetcher.js";
import { Feed } from "../../replica/feed.js";

/** Another Tracings, read with a harvester's manners and address checks. */
export function upstreamFeed(fetcher: Fetcher, url: string): Feed {
  const fetch = (address: string, init?: RequestInit): Promise<Response> =>
    fetcher.fetch(
      address,
      { accept: new Headers(init?.headers).get("accept") ?? undefined, allow: [404] },
      async ({ bytes, status, headers }) => {
        return new Response(await buffer(bytes), { status, headers });
      },
    );
  return new Feed(url, { outbound: { fetch }, retries: 0, signal: fetcher.manners.signal });
}

/** The dataset's new validators, unless it is as it was. They are taken before it is read, so they are never too new. */
export function changeOf(fetcher: Fetcher, feed: Feed, validators?: Validators): Promise<Validators | undefined> {
  return fetcher.fetch(feed.url, { method: "HEAD", validators }, (answer) =>
    answer.status === 304 ? undefined : answer.validators,
  );
}
