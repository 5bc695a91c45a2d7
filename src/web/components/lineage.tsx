import { type Lineage, type Relative, successorsOf } from "../../log/read/lineage.js";
import { labelFor } from "../labels.js";
import { type Html, useReader } from "../reader.js";
import { clipped, dayOf, localName, standingName } from "../wording.js";
import { Scroller } from "./blocks.js";

const [WIDTH, HEIGHT, ACROSS, DOWN, MARGIN] = [224, 54, 280, 68, 4];
const LONGEST_NAME = 27;

interface Box extends Relative {
  x: number;
  y: number;
}

/** Generations from left to right, with an arrow from each entity to its successors. */
export function LineageDrawing({ lineage: { relatives, truncated } }: { lineage: Lineage }): Html {
  const columns = [...Map.groupBy(relatives, ({ generation }) => generation)].sort(([a], [b]) => a - b);
  const tallest = Math.max(...columns.map(([, column]) => column.length));
  const boxes = columns.flatMap(([, column], across) =>
    column.map((relative, down): Box => {
      return { ...relative, x: MARGIN + across * ACROSS, y: MARGIN + (down + (tallest - column.length) / 2) * DOWN };
    }),
  );
  const arrows = boxes.flatMap((from) => {
    const successors = new Set(successorsOf(from.latest));
    return boxes.filter(({ iri }) => successors.has(iri)).map((to) => arrow(from, to));
  });
  const [width, height] = [
    (columns.length - 1) * ACROSS + WIDTH + 2 * MARGIN,
    (tallest - 1) * DOWN + HEIGHT + 2 * MARGIN,
  ];
  return (
    <>
      <Scroller label="Lineage, from earlier entities to later ones">
        <svg class="lineage" width={width} height={height} viewBox={`0 0 ${width} ${height}`}>
          <path d={arrows.join("")} />
          {boxes.map((box) => (
            <Node box={box} />
          ))}
        </svg>
      </Scroller>
      {truncated && <p class="quiet">Only the nearest {relatives.length} are drawn. Open one to go on from there.</p>}
    </>
  );
}

function arrow(from: Box, to: Box): string {
  const [x1, y1, x2, y2] = [from.x + WIDTH, from.y + HEIGHT / 2, to.x - 2, to.y + HEIGHT / 2];
  return `M${x1} ${y1}C${x1 + 26} ${y1} ${x2 - 36} ${y2} ${x2 - 8} ${y2}h8m-6 -5l6 5l-6 5`;
}

function fateOf({ latest }: Relative): string {
  if (!latest) return "Outside this dataset";
  const { facet, published } = latest;
  if (facet.status === "active") return successorsOf(latest).length > 0 ? "In use, replaced in part" : "In use";
  return standingName(facet) + (facet.type === facet.announced ? ` on ${dayOf(published, true)}` : "");
}

function Node({ box }: { box: Box }): Html {
  const { addresses, languages } = useReader();
  const { iri, latest, generation, x, y } = box;
  const label = labelFor(latest?.detail.headings ?? {}, languages);
  const classes = [generation === 0 && "current", latest?.facet.status !== "active" && "retired"];
  const drawing = (
    <g class={classes.filter(Boolean).join(" ")}>
      <title>{clipped(label ? `${label.text} <${iri}>` : iri, 400)}</title>
      <rect x={x} y={y} width={WIDTH} height={HEIGHT} rx="6" />
      <text class="term" x={x + WIDTH / 2} y={y + 23} lang={label?.language ?? ""}>
        {clipped(label?.text ?? localName(iri), LONGEST_NAME)}
      </text>
      <text class="fate" x={x + WIDTH / 2} y={y + 42}>
        {fateOf(box)}
      </text>
    </g>
  );
  return latest && generation !== 0 ? <a href={addresses.entity(iri)}>{drawing}</a> : drawing;
}
