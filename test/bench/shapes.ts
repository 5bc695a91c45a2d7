import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { NAMESPACE, randomFrom, words } from "./generate.js";
import { printRatio, repeated, runNode } from "./measure.js";
import { dump, PARSE, publishAll, type Setting } from "./publishing.js";

const SKOS = "http://www.w3.org/2004/02/skos/core#";
const line = (subject: string, name: string, object: string) => `${subject} <${SKOS}${name}> ${object} .\n`;
const many = (count: number, each: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => each(index)).join("");

/** What stands under an entity's heading, and how many usual entities weigh as much. */
const SHAPES: Record<string, { weight: number; rest(self: string, text: (count: number) => string): string }> = {
  "Literals of 150 kB": { weight: 100, rest: (self, text) => line(self, "note", `"${text(20_000)}"`) },
  "Entities of 5,000 triples": {
    weight: 400,
    rest: (self, text) => many(5000, () => line(self, "altLabel", `"${text(3)}"`)),
  },
  "Blank nodes 500 deep": {
    weight: 50,
    rest(self, text) {
      const node = (depth: number) => (depth < 0 ? self : `_:${self.replace(/\D/g, "")}x${depth}`);
      return many(500, (at) => line(node(at - 1), "member", node(at)) + line(node(at), "note", `"${text(1)}"`));
    },
  },
};

/** Dumps unlike the usual one, at a fifth of its size. In the next release, every thirtieth heading changes. */
export async function shapes({ entities, runs, folder }: Setting) {
  async function compare(kind: string, paths: string[]) {
    const [parse, first, next] = await repeated(runs, async () => [
      await runNode([PARSE, paths[0]]),
      ...(await publishAll(paths)),
    ]);
    printRatio(`${kind}, first`, first, parse, "N3");
    printRatio(`${kind}, next`, next, parse, "N3");
  }
  for (const [kind, { weight, rest }] of Object.entries(SHAPES)) {
    const paths = ["", " (revised)"].map((mark, release) => {
      const random = randomFrom(1);
      const path = join(folder, `shape-${release}.nt`);
      const text = many(Math.ceil(entities / 5 / weight), (number) => {
        const self = `<${NAMESPACE}s${number}>`;
        const heading = line(self, "prefLabel", `"${words(random, 2)}${number % 30 ? "" : mark}"@en`);
        return heading + rest(self, (count) => words(random, count));
      });
      writeFileSync(path, text);
      return path;
    });
    await compare(kind, paths);
  }
  const rewritten = (seed: number) => dump(folder, `seed-${seed}`, { entities: entities / 5, seed });
  await compare("Everything changed", [await rewritten(1), await rewritten(2)]);
}
