import { Problem } from "../../base/problem.js";
import type { View } from "../../log/datasets.js";
import type { Upload } from "../../log/intake/formats.js";
import { PATCH_TYPE, SPARQL_UPDATE_TYPE } from "../../rdf/patch.js";
import { filesIn, prefixOf } from "../input/files.js";
import type { InputOptions } from "../input/index.js";
import { Links, statementsIn, statementsOf } from "../input/links.js";
import { viewsOf } from "../lists/lists.js";
import { type ListLog, matcherFor } from "../lists/upkeep.js";
import { rewriteLinks } from "./links.js";
import { RecordRewriter } from "./records.js";
import { Rewrite } from "./result.js";

export interface RewriteOptions extends InputOptions {
  /** For RDF: SPARQL Update instead of an RDF Patch. */
  sparql?: boolean;
  /** A hosted dataset whose links are to be repointed. */
  from?: View;
}

export const OUTPUTS = {
  marc: { type: "application/marc", extension: "mrc" },
  marcxml: { type: "application/marcxml+xml", extension: "xml" },
  rdf: { type: PATCH_TYPE, extension: "rdfp" },
  sparql: { type: SPARQL_UPDATE_TYPE, extension: "ru" },
};

/** Brings bibliographic records, or the links of some RDF, up to date with one dataset. */
export async function rewrite(
  log: ListLog,
  view: View,
  uploads: AsyncIterable<Upload> | Upload[],
  options: RewriteOptions,
): Promise<Rewrite> {
  const [result, matcher, views] = [new Rewrite(), matcherFor(log, [view]), await viewsOf(view.db)];
  const links = new Links([view]);
  let records: RecordRewriter | undefined;
  let kind: "marc" | "marcxml" | "rdf" | undefined = options.from && "rdf";
  try {
    if (options.from) await links.add(statementsIn(options.from));
    for await (const upload of uploads) {
      for await (const file of filesIn(upload, options.format)) {
        if (file.kind === "text" || file.kind === "workbook")
          throw new Problem(`${upload.name} is neither MARC nor RDF. If it is, say which with --format.`, 415);
        if ((kind ??= file.kind) !== file.kind)
          throw new Problem(`${file.source.name} is not of the same kind as the files before it. Rewrite it apart.`);
        if (file.kind === "rdf") await links.add(statementsOf(file.source, file.syntax, options));
        else
          await (records ??= new RecordRewriter(matcher, views, result, options)).read(
            file.source,
            file.kind,
            prefixOf(upload, file),
          );
      }
    }
    if (!kind) throw new Problem("There is nothing to rewrite. Give bibliographic MARC records, or RDF.", 422);
    if (kind === "rdf") await rewriteLinks(links, matcher, views, result, options.sparql ?? false);
    return Object.assign(result, OUTPUTS[kind === "rdf" && options.sparql ? "sparql" : kind]);
  } catch (error) {
    result.close();
    throw error;
  }
}
