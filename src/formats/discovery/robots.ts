/** Addresses that are secret, or for the operator. */
const PRIVATE = [
  "/watchlists/",
  "/subscriptions/",
  "/confirm/",
  "/unsubscribe/",
  "/mail",
  "/publishing",
  "/tokens",
  "/metrics",
];

/** Work that grows with the dataset or is done anew for each request, and connections that never end. */
const COSTLY = [
  "/validate",
  "/queries",
  "/datasets/*/export",
  "/datasets/*/patch?",
  "/datasets/*/events$",
  "/datasets/*/events?",
  "/datasets/*/entity/timemap",
  "/datasets/*/entity/comparison",
  "/datasets/*/search",
  "/datasets/*/difference",
  "/datasets/*/buckets",
  "/datasets/*/part/",
];

/** The dump that the sitemap names, but not the past states, to which every event set links. */
const ALLOWED = ["/datasets/*/export$"];

/** By RFC 9309. Another Tracings is no crawler: it asks only for what it needs to keep a copy. */
export function robotsText(baseUrl: string): string {
  const root = new URL(baseUrl).pathname.replace(/\/$/, "");
  const rules = (verb: string, paths: string[]): string => paths.map((path) => `${verb}: ${root}${path}\n`).join("");
  return [
    `User-agent: *\n${rules("Allow", ALLOWED)}${rules("Disallow", [...PRIVATE, ...COSTLY])}`,
    `User-agent: Tracings\n${rules("Disallow", PRIVATE)}`,
    `Sitemap: ${baseUrl}/sitemap.xml\n`,
  ].join("\n");
}
