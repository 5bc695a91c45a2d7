import parse from "robots-parser";
import type { Clock } from "../base/time.js";

/** Each origin's robots.txt, and when it was read. It is plain JSON, to be kept between runs. */
export type RobotsCache = Record<string, { text: string; read: number }>;

export type Rules = ReturnType<typeof parse>;

/** RFC 9309, 2.4. */
const KEPT_MS = 86_400_000;

export class Robots {
  private readonly parsed = new Map<string, { rules: Promise<Rules>; read: number }>();

  constructor(
    private readonly cache: RobotsCache,
    private readonly clock: Clock,
    private readonly download: (url: string) => Promise<string>,
  ) {
    for (const [origin, { read }] of Object.entries(cache)) if (this.isStale(read)) delete cache[origin];
  }

  of(origin: string): Promise<Rules> {
    const known = this.parsed.get(origin);
    if (known && !this.isStale(known.read)) return known.rules;
    const kept = known ? undefined : this.cache[origin];
    const read = kept?.read ?? this.clock().getTime();
    const url = `${origin}/robots.txt`;
    const rules = (kept ? Promise.resolve(kept.text) : this.download(url)).then((text) => {
      this.cache[origin] = { text, read };
      return parse(url, text);
    });
    this.parsed.set(origin, { rules, read });
    rules.catch(() => this.parsed.delete(origin));
    return rules;
  }

  /** For after a refusal, so that the next run sees a file that has been mended. */
  forget(origin: string): void {
    delete this.cache[origin];
  }

  private isStale(read: number): boolean {
    return this.clock().getTime() - read >= KEPT_MS;
  }
}
