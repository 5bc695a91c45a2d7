import type { ChangeKind } from "../../authority/kinds.js";
import type { View } from "../../log/datasets.js";
import type { Activity } from "../../log/read/activities.js";
import { latestActivities } from "../../log/read/latest.js";
import { type Known, labelFor } from "../labels.js";
import { type Html, useReader } from "../reader.js";
import { clipped, isoDay } from "../wording.js";
import { Badge, EntityLink, LabelText, ReferenceLink, Series, SuccessorLink, Time } from "./text.js";

interface Told {
  activity: Activity;
  known: Known;
}

/** As many as a sentence may name. */
const NAMED = 6;

const KINDS: Record<ChangeKind, string> = {
  heading: "heading",
  variants: "variants",
  hierarchy: "related terms",
  mappings: "mappings",
  notes: "notes",
  status: "status",
  other: "other details",
  administrative: "administrative data",
};

/** The successors and candidates that the activities' sentences name. */
export function knownFor(view: View, activities: Activity[]): Promise<Known> {
  const named = activities.flatMap(({ detail: { successors = [], candidates = [] } }) => [
    ...successors.slice(0, NAMED),
    ...candidates.slice(0, NAMED),
  ]);
  return latestActivities(
    view,
    named.map(({ iri }) => iri),
  );
}

/** What happened, with the entities as links. */
export function Sentence({ activity, known }: Told): Html {
  const { iri, facet, detail } = activity;
  const { languages } = useReader();
  const entity = <EntityLink iri={iri} headings={detail.headings} />;
  const { successors = [] } = detail;
  const targets = (
    <Series
      items={successors.map((to) => (
        <SuccessorLink of={detail.headings} to={to} known={known} />
      ))}
    />
  );
  const part = facet.status === "active" ? "Part of " : "";
  const [was, is] = [detail.oldHeadings ?? {}, detail.headings].map((headings) => labelFor(headings, languages));
  switch (facet.type) {
    case "Create":
      return <>{entity} was added</>;
    case "Update":
      if (detail.notice) return <>A change to {entity} was announced</>;
      if (was && is && was.language === is.language && was.text !== is.text)
        return (
          <>
            <span class="term">
              <LabelText label={was} />
            </span>{" "}
            is now {entity}
          </>
        );
      if (!detail.changes?.some((kind) => kind !== "other")) return <>{entity} was updated</>;
      return (
        <>
          {entity} changed its{" "}
          <Series
            most={8}
            items={detail.changes.map((kind) =>
              kind === "heading" && was?.text === is?.text ? "heading in another language" : KINDS[kind],
            )}
          />
        </>
      );
    case "Deprecate":
      return <>{entity} was deprecated</>;
    case "Delete":
      return <>{entity} was deleted</>;
    case "Move":
      return (
        <>
          {entity} moved to {targets}
        </>
      );
    case "Merge":
      return (
        <>
          {part}
          {entity} was merged into {targets}
        </>
      );
    case "Split":
      return (
        <>
          {part}
          {entity} was split into {targets}
        </>
      );
  }
}

/** What a cataloger needs beside the sentence. */
export function Remarks({ activity: { detail }, known }: Told): Html {
  const { inferred, candidates = [], reason } = detail;
  if (!inferred && candidates.length === 0 && !reason) return <></>;
  return (
    <small class="remarks">
      {inferred && "The move was detected, not stated by the publisher. "}
      {candidates.length > 0 && (
        <>
          Consider{" "}
          <Series
            last="or"
            items={candidates.map((to) => (
              <ReferenceLink to={to} known={known} />
            ))}
          />
          .{" "}
        </>
      )}
      {reason && <bdi>{clipped(reason, 300)}</bdi>}
    </small>
  );
}

export function ActivityLine({ activity, known }: Told): Html {
  const { sequence, facet } = activity;
  return (
    <div class="activity">
      <Badge kind={facet.type} />
      <span>
        <Sentence activity={activity} known={known} />
        <Remarks activity={activity} known={known} />
      </span>
      <a class="more" href={useReader().addresses.activity(sequence)} aria-label={`Details of change ${sequence}`}>
        Details
      </a>
    </div>
  );
}

/** Sentences under the day that they were published on. */
export function Activities({
  activities,
  known,
  level = 2,
}: {
  activities: Activity[];
  known: Known;
  level?: 2 | 3;
}): Html {
  const Day = `h${level}` as const;
  return (
    <>
      {[...Map.groupBy(activities, ({ published }) => isoDay(published)).values()].map((ofDay) => (
        <>
          <Day class="day">
            <Time at={ofDay[0]!.published} />
          </Day>
          <ul class="list">
            {ofDay.map((activity) => (
              <li>
                <ActivityLine activity={activity} known={known} />
              </li>
            ))}
          </ul>
        </>
      ))}
    </>
  );
}
