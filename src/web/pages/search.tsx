import type { NameKind } from "../../authority/names.js";
import { figure } from "../../base/wording.js";
import { costly } from "../../http/costly.js";
import type { Call } from "../../http/route.js";
import { searchOfCall } from "../../http/routes/search.js";
import type { Hit } from "../../log/names/search.js";
import { Empty, Notice, Pager } from "../components/blocks.js";
import { Layout } from "../components/layout.js";
import { knownFor } from "../components/sentences.js";
import { EntityLink, IriText, LabelText, Series, StandingBadge, SuccessorLink } from "../components/text.js";
import { type Known, labelFor } from "../labels.js";
import { type Page, sendPage } from "../page.js";
import { type Html, readerOf, useReader, withQuery } from "../reader.js";

const MATCHES: Partial<Record<NameKind, string>> = {
  identifier: "Identifier",
  heading: "Also",
  variant: "Used for",
  former: "Formerly",
};

async function searchPage(call: Call): Promise<Response> {
  const [view, reader] = [await call.view(), readerOf(call)];
  const { hits, hasNext, truncated, text, page, indexed } = await searchOfCall(call, view, call.query.text("q") ?? "");
  const { head } = view.dataset;
  const known = await knownFor(
    view,
    hits.map(({ latest }) => latest),
  );
  return sendPage(
    call,
    <Layout
      title={text ? `Search for ${text}` : "Search"}
      dataset={view.dataset}
      data={text ? { JSON: withQuery(reader, { format: "json" }) } : undefined}
    >
      <h1>
        Search
        {text && (
          <>
            {" "}
            for “<bdi>{text}</bdi>”
          </>
        )}
      </h1>
      {indexed < head && (
        <Notice tone="warning">
          A large release is still being indexed: {figure(indexed)} of {figure(head)} changes are done. Results may be
          missing until then.
        </Notice>
      )}
      {hits.length > 0 ? (
        <ul class="list">
          {hits.map((hit) => (
            <Result hit={hit} known={known} />
          ))}
        </ul>
      ) : (
        <Empty title={text ? "Nothing matches." : "Type in the box above."}>
          <p>
            Try the start of a heading, a variant or a former heading, a few of its words in any order, or an
            identifier. Case, diacritics and punctuation do not matter.
          </p>
          {text && (
            <p>
              <a href={`${reader.root}/watchlists?${new URLSearchParams({ dataset: call.datasetName, wanted: text })}`}>
                Ask for this heading, and be told when it appears
              </a>
            </p>
          )}
        </Empty>
      )}
      {truncated && !hasNext && <Notice>More names match than a search shows. Add a word to narrow it.</Notice>}
      <Pager
        previous={page > 1 && withQuery(reader, { page: page - 1 })}
        next={hasNext && withQuery(reader, { page: page + 1 })}
      />
    </Layout>,
  );
}

function Result({ hit: { latest, matched }, known }: { hit: Hit; known: Known }): Html {
  const { iri, facet, detail } = latest;
  const isShown = [iri, labelFor(detail.headings, useReader().languages)?.text].includes(matched.text);
  return (
    <li>
      <EntityLink iri={iri} headings={detail.headings} /> {facet.status !== "active" && <StandingBadge facet={facet} />}
      {facet.status !== "active" && detail.successors?.length ? (
        <>
          {" "}
          Use{" "}
          <Series
            items={detail.successors.map((to) => (
              <SuccessorLink of={detail.headings} to={to} known={known} />
            ))}
          />
        </>
      ) : undefined}
      <small class="remarks">
        {!isShown && (
          <>
            {MATCHES[matched.kind]}: <LabelText label={matched} /> ·{" "}
          </>
        )}
        <IriText iri={iri} />
      </small>
    </li>
  );
}

export const searchPages: Page[] = [{ path: "/datasets/:dataset/search", handle: costly("look-ups", searchPage) }];
