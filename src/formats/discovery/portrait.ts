import type { Baseline } from "../../log/baselines/schedule.js";
import type { Typical } from "../../log/read/census.js";
import type { Dynamics } from "../../log/read/dynamics.js";
import type { Dataset } from "../../store/schema/log.js";
import type { Addresses } from "../addresses.js";

/** What VoID and the sitemap say of a dataset. */
export interface Portrait extends Typical {
  dataset: Dataset;
  addresses: Addresses;
  classes: { iri: string; entities: number }[];
  dynamics: Dynamics;
  /** The latest. */
  baseline?: Baseline;
  /** Of a harvested dataset. */
  provenance?: { source: string; isPart: boolean };
}

/** A crawler takes a dump for the data as it is now, so a baseline will do only until the next release. */
export function dumpOf({ dataset: { head }, addresses, baseline }: Portrait): string | undefined {
  if (head === 0) return undefined;
  return baseline?.file.sequence === head ? addresses.baseline(head) : addresses.to("export");
}

/** The IRIs of a harvested dataset are its source's. */
export function ownSpaceOf({ provenance, uriSpace }: Portrait): string | undefined {
  return provenance ? undefined : uriSpace;
}

/** The IRI of whoever publishes the dataset here. */
export function authorityOf({ dataset: { settings }, addresses }: Portrait): string | undefined {
  return settings.authority ?? (settings.publisher ? `${addresses.to("void")}#publisher` : undefined);
}
