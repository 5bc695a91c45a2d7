import { Spool } from "../../base/spool.js";
import type { View } from "../datasets.js";
import { allListed, type Listed, listedOf } from "../read/head.js";

/**
 * Lists the head beside a whole dump. A dump comes in IRI order, or nearly, and one scan of the index is far cheaper
 * than a probe for each entity. Only what the scan does not meet is probed for, so any order gives the same result.
 */
export class HeadWalk {
  private readonly pages: AsyncGenerator<Listed[]>;
  private coming?: Promise<IteratorResult<Listed[]>>;
  private page: Listed[] = [];
  private position = 0;
  private readonly passedOver = new Spool<Listed>();
  /** One bit per sequence, set for the latest activity of each entity that a probe found. */
  private readonly probed: Uint8Array;

  constructor(private readonly view: View) {
    this.pages = allListed(view);
    this.probed = new Uint8Array(Math.floor(view.dataset.head / 8) + 1);
  }

  /** One call at a time. */
  async listedOf(iris: string[]): Promise<Listed[]> {
    const [met, unmet, passed]: [Listed[], string[], Listed[]] = [[], [], []];
    for (const iri of iris) {
      let next: Listed | undefined;
      while ((next = this.page[this.position] ?? (await this.turnPage(passed))) && next.iri < iri) {
        passed.push(next);
        this.position++;
      }
      if (next?.iri === iri) met.push(this.page[this.position++]!);
      else unmet.push(iri);
    }
    this.passedOver.add(passed);
    const found = unmet.length > 0 ? await listedOf(this.view, unmet) : [];
    for (const { sequence } of found) this.probed[Math.floor(sequence / 8)]! |= 1 << (sequence % 8);
    return met.concat(found);
  }

  /** The described entities that nobody asked for. */
  async *missing(): AsyncGenerator<string[]> {
    while (await this.turnPage(this.page.slice(this.position)));
    const isMissing = ({ hash, sequence }: Listed): boolean =>
      hash !== null && !(this.probed[Math.floor(sequence / 8)]! & (1 << (sequence % 8)));
    for await (const listed of this.passedOver.batches()) yield listed.filter(isMissing).map(({ iri }) => iri);
  }

  close(): void {
    this.passedOver.close();
  }

  /** Gives the first entry of the next page, while the database reads the page after it. */
  private async turnPage(passed: Listed[]): Promise<Listed | undefined> {
    this.passedOver.add(passed.splice(0));
    const { done, value } = await (this.coming ?? this.pages.next());
    [this.page, this.position] = [done ? [] : value, 0];
    if (done) return undefined;
    this.coming = this.pages.next();
    // A failure surfaces where it is awaited.
    this.coming.catch(() => {});
    return this.page[0];
  }
}
