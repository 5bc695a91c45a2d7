import { sha256 } from "../../base/hash.js";
import { limits } from "../../base/limits.js";
import { Problem } from "../../base/problem.js";
import { datasetOrNew } from "../../log/datasets.js";
import type { Upload } from "../../log/intake/formats.js";
import type { Validators } from "../../net/answer.js";
import { withScratch } from "../scratch.js";
import type { Source } from "../source.js";
import { dumpAllowance, publishWhole } from "../whole.js";
import { type Download, download } from "./download.js";
import { filesIn } from "./parts.js";

interface State {
  scratch?: string;
  /** Tells the parts, and the settings that they were read under, from any others. */
  key?: string;
  validators?: Validators[];
  /** Of the oldest part. */
  modified?: string;
}

/** A dump in one part or several. All are on disk before any is read, so a slow reader keeps no server waiting. */
export const dumpSource: Source<State> = {
  dateOf: (state) => state?.modified,
  crawl: (crawl) =>
    withScratch(crawl, async (folder, scratch) => {
      const { fetcher, state, definition, way, note } = crawl;
      if (way.urls.length > limits.dumpParts)
        throw new Problem(`The dump is past the limit of ${limits.dumpParts} parts.`, 413);
      const { settings } = await datasetOrNew(crawl.log.store.db, crawl.name);
      const key = sha256(JSON.stringify([way.urls, settings.withhold, settings.marc]));
      const onDisk = dumpAllowance(definition.maxBytes);

      const changed: (Download | undefined)[] = [];
      for (const [at, url] of way.urls.entries())
        changed.push(
          await download(fetcher, url, folder, onDisk, state?.key === key ? state.validators?.[at] : undefined),
        );
      if (!changed.some(Boolean)) return { ...state, scratch: undefined };
      const parts: Download[] = [];
      for (const [at, url] of way.urls.entries())
        parts.push(changed[at] ?? (await download(fetcher, url, folder, onDisk))!);

      // A source that moved on to its next version meanwhile has given some parts of the old one.
      const again = dumpAllowance(definition.maxBytes);
      for (const [at, { validators }] of parts.length > 1 ? parts.entries() : [])
        if (validators.etag ?? validators.lastModified)
          parts[at] = (await download(fetcher, way.urls[at]!, folder, again))!;

      const unpacking = { format: definition.format, allowance: dumpAllowance(definition.maxBytes), note };
      async function* files(): AsyncGenerator<Upload> {
        for (const [at, part] of parts.entries()) yield* filesIn(part, way.urls[at]!, unpacking);
      }
      const oldest = Math.min(...parts.map(({ modified }) => Date.parse(modified ?? "")));
      const modified = Number.isFinite(oldest) ? new Date(oldest).toISOString() : undefined;
      // The date says from when a feed has overtaken the dump.
      await crawl.save({ scratch, modified });
      await publishWhole(crawl, files());
      return { key, validators: parts.map(({ validators }) => validators), modified };
    }),
};
