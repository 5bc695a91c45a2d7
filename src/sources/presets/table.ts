export interface Preset {
  /** Without a scheme: its IRIs are `http`, and asking for `https` at once saves a redirect. */
  address: string;
  /** The codes by which a bibliographic field may point to it. */
  vocabularies: string[];
  /** Kinds of heading, by the last digits of their tags, that it never holds. */
  lacks: string[];
}

export const AUTHORITIES = "id.loc.gov/authorities";

export const PRESETS = new Map<string, Preset>([
  ["lc-names", { address: `${AUTHORITIES}/names`, vocabularies: ["naf", "lcsh"], lacks: ["48", "50", "55"] }],
  ["lc-subjects", { address: `${AUTHORITIES}/subjects`, vocabularies: ["lcsh"], lacks: [] }],
]);
