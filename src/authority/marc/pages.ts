/** What one response says of itself. A number that it lacks is 0 or NaN. */
export interface Page {
  records: number;
  token: string;
  cursor: number;
  completeListSize: number;
  numberOfRecords: number;
}

/** What the OAI-PMH and SRU responses of one dump say of the list that they are pages of. */
export class Pages {
  /** Of the first that has a page before or after it. */
  private name?: string;
  private hasFirst = false;
  private hasLast = false;
  private announced = 0;
  private records = 0;

  /** The name of a response whose list is not all there. */
  get incomplete(): string | undefined {
    const isShort = this.announced > 0 ? this.records < this.announced : !(this.hasFirst && this.hasLast);
    return isShort ? this.name : undefined;
  }

  /**
   * OAI-PMH 3.5: the last page has an empty token, and `cursor` counts the records before a page. The German National
   * Library counts the page's own too, so the first page is also known to be there when all records are.
   */
  addOai(name: string, { token, cursor, records, completeListSize }: Page): void {
    if (token || cursor > 0) this.name ??= name;
    this.records += records;
    this.hasFirst ||= !(cursor > 0) || this.records >= completeListSize;
    this.hasLast ||= !token;
  }

  addSru(name: string, { records, numberOfRecords }: Page): void {
    this.name ??= numberOfRecords > records ? name : undefined;
    this.announced = Math.max(this.announced, numberOfRecords || 0);
    this.records += records;
  }
}
