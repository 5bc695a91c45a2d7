import { compareText, detached } from "../../base/collections.js";
import { FALLBACK_GENID_BASE, GENID_PATH } from "./skolem.js";

const ORIGIN = /^<(https?:\/\/[^/?#>]+)./i;

/** Finds the origin that most triples' subjects have. */
export class Origins {
  private readonly counts = new Map<string, { triples: number }>();
  /** How the latest subject starts, and the count of its origin. */
  private start = "";
  private count = { triples: 0 };

  add(lines: string[]): void {
    for (const line of lines) this.addSubject(line, 1);
  }

  /** Takes a subject's term, or a line that starts with it. */
  addSubject(term: string, triples: number): void {
    if (!this.start || term.slice(0, this.start.length) !== this.start) {
      const [found = "", origin] = ORIGIN.exec(term) ?? [];
      this.start = found;
      if (!origin) return;
      if (!this.counts.has(origin)) this.counts.set(detached(origin), { triples: 0 });
      this.count = this.counts.get(origin)!;
    }
    this.count.triples += triples;
  }

  genidBase(): string {
    const [commonest] = [...this.counts].sort((a, b) => b[1].triples - a[1].triples || compareText(a[0], b[0]));
    return commonest ? commonest[0] + GENID_PATH : FALLBACK_GENID_BASE;
  }
}
