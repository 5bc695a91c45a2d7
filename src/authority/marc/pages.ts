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

  /** OAI-PMH 3.5: the last page has an empty token, and `cursor` counts the records before a page. */
  addOai(name: string, token: string, cursor: number): void {
    if (token || cursor > 0) this.name ??= name;
    this.hasFirst ||= !(cursor > 0);
    this.hasLast ||= !token;
  }

  addSru(name: string, records: number, numberOfRecords: number): void {
    this.name ??= numberOfRecords > records ? name : undefined;
    this.announced = Math.max(this.announced, numberOfRecords || 0);
    this.records += records;
  }
}
