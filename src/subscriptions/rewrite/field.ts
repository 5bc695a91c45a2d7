/* Puts a new heading and new identifiers into a bibliographic field, and keeps all else. No I/O. */
import { withoutInvisibles } from "../../authority/marc/heading-key.js";
import type { Iris } from "../../authority/marc/iris.js";
import { type Field, type Subfield, subfieldsOf } from "../../authority/marc/record.js";
import { type HeadingField, relatorCode } from "../input/heading-field.js";
import { isAlike, sameText } from "../matching/find-headings.js";
import { cleanIdentifier, spellingsOf } from "../matching/identifiers.js";

export type Draft = Pick<HeadingField, "tag" | "indicators" | "subfields">;

/** A heading that ends so takes no period. */
const SELF_CLOSING = /[.?!)\]"”-]$/;

/** Why the authority's heading cannot stand in the field, if it cannot. */
export function misfit({ tag }: Draft, authority: Field): string | undefined {
  const [ours, theirs] = [tag.slice(1), authority.tag.slice(1)];
  const codes = subfieldsOf(authority).map(({ code }) => code);
  if (!isAlike(ours, theirs)) return `The heading is now a ${authority.tag}, so the field needs another tag.`;
  if (tag[0] === "1" && codes.includes("t")) return "The heading now has a title, which belongs in another field.";
  if (tag[0] !== "6" && codes.some((code) => "vxyz".includes(code))) return "The heading now has a subdivision.";
  return undefined;
}

/** Why the subfields at `extent` cannot simply give way to the heading, if they cannot. */
export function obstacle({ subfields }: Draft, extent: number[], authority: Field): string | undefined {
  if (subfields.slice(extent[0], extent.at(-1)! + 1).filter(isText).length > extent.length)
    return "A relator or a medium stands within the heading.";
  const [last, next] = [headingIn(authority).at(-1)!, subfieldAfter(subfields, extent)];
  if (last.code === next?.code && sameText(last.value, next.value)) return `It would have “${last.value}” twice.`;
  return undefined;
}

function isText({ code, value }: Subfield): boolean {
  return code >= "a" && code <= "z" && value.trim() !== "";
}

function headingIn(authority: Field): Subfield[] {
  return subfieldsOf(authority).filter((subfield) => isText(subfield) && !"iw".includes(subfield.code));
}

function subfieldAfter(subfields: Subfield[], extent: number[]): Subfield | undefined {
  return subfields.slice(extent.at(-1)! + 1).find(isText);
}

/** Replaces the subfields at `extent`. `punctuated` says whether the record closes its headings with a mark. */
export function withHeading(field: Draft, extent: number[], authority: Field, punctuated: boolean): Draft {
  const { tag, subfields } = field;
  const [heading, next] = [headingIn(authority), subfieldAfter(subfields, extent)?.code];
  const last = heading.at(-1)!;
  const old = withoutInvisibles(subfields[extent.at(-1)!]!.value);
  last.value = closed(last.value, markAfter(old, tag, next, punctuated), next);
  return {
    tag,
    indicators: indicatorsFor(field, authority),
    subfields: subfields.flatMap((subfield, at) => (at === extent[0] ? heading : extent.includes(at) ? [] : subfield)),
  };
}

/** The mark that closes the heading: the one that was there, or the one that its old ending made needless. */
function markAfter(old: string, tag: string, next: string | undefined, punctuated: boolean): string {
  const mark = /(?:[.,،，。]| ?[;:؛]) *$/.exec(old.slice(-20))?.[0] ?? "";
  // A period before a subdivision is an abbreviation's.
  if (tag[0] === "6" && next && "vxyz".includes(next)) return mark.startsWith(".") ? "" : mark;
  if (mark) return mark.startsWith(".") && !punctuated && next !== "t" && /\b\p{L}{1,3}\. *$/u.test(old) ? "" : mark;
  if (!punctuated || !SELF_CLOSING.test(old.trimEnd())) return "";
  return next === relatorCode(tag) ? "," : next === undefined || next === "t" ? "." : "";
}

function closed(value: string, mark: string, next: string | undefined): string {
  // A qualifier takes a period before a title. Only an open date takes no comma.
  const takesPeriod = !SELF_CLOSING.test(value) || (next === "t" && value.endsWith(")"));
  const isNeedless = mark.startsWith(".") ? !takesPeriod : /^[,،，]/.test(mark) && /[-,]$/.test(value);
  return isNeedless ? value : value + mark;
}

/** The type of a name, and the characters that filing skips in a title, belong to the heading. */
function indicatorsFor({ tag, indicators }: Draft, authority: Field): string {
  const [first, second] = indicators;
  if (tag.slice(1) !== authority.tag.slice(1)) return indicators;
  if (/00|10|11/.test(tag.slice(1)) && /^[0-3]/.test(authority.data)) return authority.data[0]! + second;
  const skipped = authority.data.charAt(1);
  if (!tag.endsWith("30") || !/\d/.test(skipped)) return indicators;
  return tag === "830" ? first + skipped : skipped + second;
}

/** Points every $0 and $1 that is one of `ids` to the successor, in the form in which it was written. */
export function withIdentifier(field: Draft, ids: string[], successor: string, iris: Iris): Draft {
  const repoint = ({ code, value }: Subfield): Subfield => {
    const id = cleanIdentifier(value);
    if (!"01".includes(code) || !ids.includes(id)) return { code, value };
    return { code, value: (/^\(uri\) ?/i.exec(value)?.[0] ?? "") + inFormOf(id, successor, iris) };
  };
  return { ...field, subfields: field.subfields.map(repoint) };
}

function inFormOf(id: string, successor: string, iris: Iris): string {
  const number = successor.replace(/^.*[/#:]/s, "");
  const start = /^.*[/#]|^\(.*\)/s.exec(id)?.[0] ?? "";
  const old = id.slice(start.length);
  const isNumber = !id.includes("/");
  // An LCCN has twelve places, of which the prefix takes what the digits leave. FAST pads to eight digits.
  const forms = [
    ...(/^fst\d/.test(old) ? [`fst${number.padStart(8, "0")}`] : []),
    ...(/^[a-z]+ +\d/.test(old)
      ? [
          number.replace(
            /^([a-z]+)(\d+)$/,
            (_, prefix: string, digits: string) =>
              prefix.padEnd(12 - digits.length - (digits.length === 8 ? 1 : 0)) + digits,
          ),
        ]
      : []),
    ...(isNumber || start.includes("/rwo/") ? [number] : []),
  ];
  const isBare = start === "" && spellingsOf(id, iris).length === 0;
  return (
    forms.map((form) => start + form).find((form) => isBare || spellingsOf(form, iris).includes(successor)) ?? successor
  );
}
