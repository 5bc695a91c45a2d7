import { globSync } from "node:fs";
import { join } from "node:path";
import { defineConfig, type TestProjectInlineConfiguration } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

/** These need a database, and run on PostgreSQL if it is there. */
const ON_EITHER = [
  "test/{service,web,package}/**/*.test.ts",
  "test/formats/real-readers.test.ts",
  "test/replica/{real-series,scale}.test.ts",
];

/** These then run on the embedded database too: the promises, what keeps data, and where the two differ. */
const ON_BOTH = /service\/(promises\/|keeping\/(backups|kept)|(command|grouped-edits|monitoring|search|store)\.)/;

const LARGEST = process.env.FULL_SIZE ? [] : ["test/replica/scale.test.ts", "test/service/real-successors.test.ts"];

/** These start first, so that no processor is idle at the end. */
const SLOWEST =
  /test\/(package|postgres|web|store|limits|keeping)\/|soak|real-|scale|sparql|command|faults|blank-nodes|all-or-nothing/;

/** A worker is kept only within a project, so the projects stay apart. The embedded one ends with the shortest files. */
class SlowestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const rank = ({ project, moduleId }: TestSpecification) =>
      (project.name === "embedded" ? 2 : 0) + (SLOWEST.test(moduleId) ? 0 : 1);
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

const withSlashes = (path: string) => path.replaceAll("\\", "/");
const hasPostgres = !!process.env.TEST_DATABASE_URL;
const postgres = { name: "postgres", include: ["test/postgres/*.test.ts", ...ON_EITHER], exclude: LARGEST, env: {} };
const elsewhere = hasPostgres
  ? globSync(ON_EITHER, { cwd: import.meta.dirname })
      .map(withSlashes)
      .filter((path) => !ON_BOTH.test(path))
  : [];
const embedded = {
  name: "embedded",
  include: ["test/**/*.test.ts"],
  exclude: ["test/postgres/**", ...LARGEST, ...elsewhere],
  env: { TEST_DATABASE_URL: "" },
};

const dist = withSlashes(join(import.meta.dirname, "dist"));

/** In the mode "built", which `npm test` sets, imports of `src` get what ships, and Node.js loads that by itself. */
function project(own: typeof postgres, mode: string): TestProjectInlineConfiguration {
  return {
    resolve: { alias: mode === "built" ? [{ find: /^(\.\.\/)+src\//, replacement: `${dist}/` }] : [] },
    test: {
      ...own,
      // Files share their worker's modules: loading the service and compiling the embedded database take seconds.
      isolate: false,
      // The embedded database lives for seconds here, so V8 should optimise only its hottest code.
      execArgv: ["--wasm-tiering-budget=100000000"],
      testTimeout: 300_000,
      hookTimeout: 300_000,
      server: { deps: { external: [/\/dist\/.*\.js$/] } },
    },
  };
}

export default defineConfig(({ mode }) => ({
  test: {
    // Much of the time goes to waiting for other processes.
    maxWorkers: 4,
    globalSetup: "test/support/template.ts",
    sequence: { sequencer: SlowestFirst },
    projects: (hasPostgres ? [embedded, postgres] : [embedded]).map((each) => project(each, mode)),
  },
}));
