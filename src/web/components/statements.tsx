import type { Child } from "hono/jsx";
import { headingOf } from "../../authority/headings.js";
import { iriOf, isIri, isLiteral, literalOf } from "../../rdf/terms.js";
import type { Known } from "../labels.js";
import { type Html, useReader, withQuery } from "../reader.js";
import type { Sheet } from "../statements/reading.js";
import type { Row } from "../statements/rows.js";
import { continues, linksInOrder, runsOf } from "../statements/runs.js";
import { markedWords, type Run } from "../statements/words.js";
import { clipped, termName } from "../wording.js";
import { Pager } from "./blocks.js";
import { Heading, IriText } from "./text.js";
import { Value } from "./value.js";

interface Rows {
  rows: Row[];
  known: Known;
}

const DEEPEST = 5;
const MOST_STACKED = 6;
const SHORT = 50;
const NODES = { nested: "", repeated: "As described above", elsewhere: "A node that is described with another entity" };

/** A description. With `at`, its links stay on that date. */
export function Description({ rows, known, at }: Rows & { at?: number }): Html {
  const runs = runsOf(linksInOrder(rows, known), (row, above) => continues(row, above) && !row.node && !above.node);
  return (
    <table class="statements">
      <tbody>
        {runs.map((run) => (
          <Statement row={run[0]!} known={known}>
            <td>{run[0]!.node ? <small>{NODES[run[0]!.node]}</small> : <Values rows={run} known={known} at={at} />}</td>
          </Statement>
        ))}
      </tbody>
    </table>
  );
}

/** A property in thirty languages must not push all else out of sight: short texts run in, and long ones fold away. */
function Values({ rows, known, at }: Rows & { at?: number }): Html {
  const isRunIn = rows.length > MOST_STACKED && rows.every(({ after }) => isLiteral(after!) && after!.length < SHORT);
  const list = (some: Row[]): Html => (
    <ul class={isRunIn ? "values run-in" : "values"}>
      {some.map((row) => (
        <li>
          <Value row={row} term={row.after!} known={known} at={at} />
        </li>
      ))}
    </ul>
  );
  const [first, ...others] = Map.groupBy(rows, ({ after }) => isLiteral(after!) && literalOf(after!).language).values();
  if (rows.length === 1) return <Value row={rows[0]!} term={rows[0]!.after!} known={known} at={at} />;
  if (isRunIn || others.length < MOST_STACKED) return list(rows);
  return (
    <>
      {list(first!)}
      <details>
        <summary>
          <small>In {others.length} more languages</small>
        </summary>
        {list(others.flat())}
      </details>
    </>
  );
}

/** Old beside new. */
export function Difference({ rows, known }: Rows): Html {
  return (
    <table class="statements difference">
      <thead>
        <tr>
          <th>Property</th>
          <th>Before</th>
          <th>After</th>
        </tr>
      </thead>
      <tbody>
        {linksInOrder(rows, known).map((row, index, all) => (
          <Statement row={row} above={all[index - 1]} known={known}>
            <Cells row={row} known={known} />
          </Statement>
        ))}
      </tbody>
    </table>
  );
}

export function SheetPager({ sheet: { page, pages } }: { sheet: Sheet }): Html {
  const reader = useReader();
  return (
    <Pager
      previous={page > 1 && withQuery(reader, { page: page - 1 })}
      next={page < pages && withQuery(reader, { page: page + 1 })}
    >
      Page {page} of {pages}
    </Pager>
  );
}

function Statement({ row, above, known, children }: { row: Row; above?: Row; known: Known; children: Child }): Html {
  const { predicate, depth } = row;
  const iri = iriOf(predicate);
  const own = known.get(iri)?.detail.headings;
  const name = !isIri(predicate) ? (
    predicate
  ) : own && headingOf(own) ? (
    <Heading iri={iri} headings={own} />
  ) : (
    termName(iri)
  );
  const isRepeated = above && continues(row, above);
  return (
    <tr
      class={
        [depth > 0 && `nested depth-${Math.min(depth, DEEPEST)}`, isRepeated && "continued"]
          .filter(Boolean)
          .join(" ") || undefined
      }
    >
      <th scope="row" title={isIri(predicate) && !isRepeated ? clipped(iri, 300) : undefined}>
        {isRepeated ? <span class="unseen">{name}</span> : name}
      </th>
      {children}
    </tr>
  );
}

function Cells({ row, known }: { row: Row; known: Known }): Html {
  const { before, after, node } = row;
  const isKept = before === after;
  if (node) {
    const change = isKept ? "Unchanged" : before && after ? "Changed within" : before ? "Removed" : "Added";
    const note = <small>{[change, NODES[node]].filter(Boolean).join(". ")}</small>;
    return (
      <>
        <td>{!after && note}</td>
        <td>{after && note}</td>
      </>
    );
  }
  const isReworded = before && after && !isKept && isLiteral(before) && isLiteral(after);
  const runs = isReworded ? markedWords(literalOf(before).value, literalOf(after).value) : [];
  // Two links may have one heading, as after a move. Then their addresses show what changed.
  const headings = [before, after].map((term) => term && headingOf(known.get(iriOf(term))?.detail.headings ?? {}));
  const showsIri = !isKept && headings[0] !== undefined && headings[0] === headings[1];
  const cell = (term: string | undefined, mark: "del" | "ins", own?: Run[]): Html =>
    term ? (
      <td class={isKept ? "kept" : mark}>
        <Value row={row} term={term} known={known} runs={own} mark={mark} />
        {showsIri && (
          <small class="remarks">
            <IriText iri={iriOf(term)} />
          </small>
        )}
      </td>
    ) : (
      <td />
    );
  return (
    <>
      {cell(before, "del", runs[0])}
      {cell(after, "ins", runs[1])}
    </>
  );
}
