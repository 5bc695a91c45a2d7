import type { Reference } from "../../authority/detail.js";
import { headingOf } from "../../authority/headings.js";
import { choiceFor } from "../../previews/previews.js";
import type { PossibleMove, Preview } from "../../store/schema/previews.js";
import { Choice } from "../components/forms.js";
import { Heading, IriText } from "../components/text.js";
import type { Html } from "../reader.js";
import { Name } from "./changes.js";

type Choices = Preview["choices"];

/** A control is named by its move's place on the page, and its value is the target's place. */
export function choicesIn(fields: URLSearchParams, moves: PossibleMove[]): Choices {
  return Object.fromEntries(
    moves.map(({ iri, targets }, index) => [iri, targets[Number(fields.get(`move-${index}`) ?? -1)]?.iri ?? null]),
  );
}

export function Moves({ moves, choices }: { moves: PossibleMove[]; choices: Choices }): Html {
  const numbered = [...moves.entries()];
  const lists = [
    {
      title: "Uncertain",
      advice: "These are gone, and new entities resemble them. Each is deleted unless you choose its successor.",
      rows: numbered.filter(([, { detected }]) => !detected),
    },
    {
      title: "Detected",
      advice: "Each is published as a move. Untick one to have it deleted instead. Changed headings come first.",
      rows: numbered.filter(([, { detected }]) => detected),
    },
  ];
  return (
    <>
      {lists
        .filter(({ rows }) => rows.length > 0)
        .map(({ title, advice, rows }) => (
          <>
            <h3>{title}</h3>
            <p class="quiet">{advice}</p>
            <ul class="list">
              {rows.map(([index, move]) => (
                <li>
                  <Move name={`move-${index}`} move={move} chosen={choiceFor(move, choices)} />
                </li>
              ))}
            </ul>
          </>
        ))}
    </>
  );
}

function Move({ name, move, chosen }: { name: string; move: PossibleMove; chosen: string | null }): Html {
  const { iri, headings, detected, targets } = move;
  return (
    <div class="possible-move" role="group" aria-labelledby={name}>
      <div id={name}>
        <span class="term">
          <Heading iri={iri} headings={headings} />
        </span>
        {headingOf(headings) && (
          <small class="remarks">
            <IriText iri={iri} />
          </small>
        )}
      </div>
      <div>
        {targets.map((target, index) => (
          <Choice
            type={detected ? "checkbox" : "radio"}
            name={name}
            value={index}
            checked={target.iri === chosen}
            label={<Target target={target} />}
          />
        ))}
        {!detected && <Choice type="radio" name={name} value={-1} checked={!chosen} label="No successor" />}
      </div>
    </div>
  );
}

function Target({ target: { iri, name } }: { target: Reference }): Html {
  return (
    <>
      Moves to {name && <Name text={name} />}
      <small class="remarks">
        <IriText iri={iri} />
      </small>
    </>
  );
}
