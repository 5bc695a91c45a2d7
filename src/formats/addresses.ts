export type Query = Record<string, string | number | undefined> | URLSearchParams;

/** The public addresses of one dataset, built from the configured base URL. */
export class Addresses {
  readonly dataset: string;

  constructor(baseUrl: string, name: string) {
    this.dataset = `${baseUrl}/datasets/${name}`;
  }

  to(path: string, query: Query = {}): string {
    let address = `${this.dataset}/${path}`;
    let separator = "?";
    for (const [name, value] of query instanceof URLSearchParams ? query : Object.entries(query)) {
      if (value === undefined) continue;
      address += `${separator}${encodeURIComponent(name)}=${encodeURIComponent(value)}`;
      separator = "&";
    }
    return address;
  }

  activity(sequence: number): string {
    return `${this.dataset}/activities/${sequence}`;
  }

  entity(iri: string, at?: number): string {
    return `${this.dataset}/entity?iri=${encodeURIComponent(iri)}${at === undefined ? "" : `&at=${at}`}`;
  }

  baseline(sequence: number): string {
    return `${this.dataset}/baselines/${sequence}.nt.gz`;
  }
}
