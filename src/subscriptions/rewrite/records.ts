import { readBinary } from "../../authority/marc/binary.js";
import type { Field, MarcRecord, Reading } from "../../authority/marc/record.js";
import { marcKey } from "../../authority/marc/text.js";
import { replaceFields } from "../../authority/marc/write.js";
import { readXml } from "../../authority/marc/xml.js";
import { XML_DECLARATION } from "../../formats/syntax/xml.js";
import type { View } from "../../log/datasets.js";
import { type Source, textOf } from "../../rdf/read/source.js";
import { decoded, encoded, isReadable } from "../input/encoding.js";
import {
  hasIdentifier,
  headingFieldOf,
  mayBeControlled,
  otherScriptOf,
  vocabulariesNamed,
  withVocabularies,
} from "../input/heading-field.js";
import { isBroken, numberReader } from "../input/records.js";
import type { Matcher } from "../matching/match.js";
import { vocabulariesIn } from "../matching/vocabularies.js";
import { judge, type Question, type Verdict } from "./judge.js";
import { XmlText } from "./marcxml.js";
import type { Review, Rewrite } from "./result.js";

const BATCH = 1000;
const MOST_KEPT = 200_000;
const FOREIGN: Verdict = { matched: false };

/** Corrects bibliographic records, file after file, into one result. */
export class RecordRewriter {
  /** A catalog uses the same headings over and over. */
  private readonly verdicts = new Map<string, Verdict>();
  private readonly prefixes = new Map<string, string>();
  private codes?: Promise<string[] | undefined>;
  private readonly numberOf: (record: MarcRecord) => string | undefined;

  constructor(
    private readonly matcher: Matcher,
    private readonly views: View[],
    private readonly result: Rewrite,
    private readonly options: { records?: string; vocabularies?: string[] },
  ) {
    this.numberOf = numberReader(options.records);
  }

  async read(source: Source, kind: "marc" | "marcxml", prefix: string): Promise<void> {
    const xml = kind === "marcxml" ? new XmlText(this.prefixes) : undefined;
    let [batch, position]: [Reading[], number] = [[], 0];
    let working = Promise.resolve();
    const flush = async (): Promise<void> => {
      const [readings, before] = [batch, position];
      [batch, position] = [[], position + batch.length];
      await working;
      // The next batch is read while the database works on this one. A failure surfaces at the next `await working`.
      working = this.rewrite(readings, (index) => `${prefix}record ${before + index + 1}`, xml);
      working.catch(() => {});
    };
    try {
      for await (const readings of xml ? readXml(xml.keeping(textOf(source)), source.name) : readBinary(source.bytes)) {
        for (const reading of readings) batch.push(decoded(reading));
        if (batch.length >= BATCH) await flush();
      }
      await flush();
    } finally {
      await working;
    }
    if (!xml) return;
    this.result.start = `${XML_DECLARATION}<collection xmlns="http://www.loc.gov/MARC21/slim"${[...this.prefixes.values()].join("")}>\n`;
    this.result.end = "</collection>\n";
  }

  private async rewrite(readings: Reading[], placeOf: (index: number) => string, xml?: XmlText): Promise<void> {
    const { counts } = this.result;
    const [pieces, reviews]: [(Uint8Array | string)[], Review[]] = [[], []];
    for (const [index, verdicts] of (await this.verdictsOn(readings)).entries()) {
      const reading = readings[index]!;
      const { record, flaw, bytes } = reading;
      const review = (doubt: Pick<Review, "reason"> & Partial<Review>, field?: Field): void =>
        void reviews.push({
          candidates: [],
          ...doubt,
          record: this.numberOf(record) ?? reading.number,
          place: placeOf(index),
          field: field && marcKey(field),
        });
      counts.records++;
      if (isBroken(reading)) review({ reason: `The record cannot be read: ${flaw}.` });
      else if (record.leader[6] === "z") review({ reason: "It is an authority record, and not a bibliographic one." });
      else if (flaw && record.fields.some((field) => mayBeControlled(field) && !isReadable(reading, field)))
        review({ reason: `The text of some headings cannot be read: ${flaw}.` });

      const [replacements, fields] = [new Map<number, string>(), new Map<number, Buffer>()];
      for (const [position, { data, doubt, matched }] of verdicts) {
        counts.headings++;
        if (matched) counts.matched++;
        if (doubt) review(doubt, record.fields[position]);
        if (data === undefined) continue;
        const field = record.fields[position]!;
        const [corrected, otherScript] = [marcKey({ tag: field.tag, data }), otherScriptOf(record, field)];
        const binary = bytes && encoded(reading, position, data);
        if (binary) fields.set(position, binary);
        if (bytes && !binary)
          review({ reason: `The record is in MARC-8, and the field should become ${corrected}` }, field);
        else replacements.set(position, data);
        if (otherScript) review({ reason: `It is the other script of a field that becomes ${corrected}` }, otherScript);
      }
      xml?.noteDeclarations(reading);
      const piece =
        replacements.size > 0 && (xml ? xml.rewritten(reading, replacements) : replaceFields(bytes!, fields));
      xml?.pass(reading);
      if (piece === undefined)
        review({ reason: "With its new headings, the record would be longer than binary MARC allows." });
      if (!piece) continue;
      pieces.push(piece);
      counts.changedRecords++;
      counts.changed += replacements.size;
    }
    this.result.write(pieces);
    this.result.review(reviews);
  }

  /** For each record, by the position of the field. */
  private async verdictsOn(readings: Reading[]): Promise<[number, Verdict][][]> {
    const { verdicts, options, matcher } = this;
    if (verdicts.size > MOST_KEPT) verdicts.clear();
    const own = await (this.codes ??= vocabulariesIn(matcher.views[0]!));
    const codes = own?.concat(options.vocabularies?.map((code) => code.toLowerCase()) ?? []);
    const isForeign = (field: Field): boolean =>
      !!codes && !hasIdentifier(field.data) && !vocabulariesNamed(field).some((code) => codes.includes(code));
    const open = new Map<Verdict, Question>();
    const all = readings.map((reading) => {
      const { leader, fields } = reading.record;
      const found: [number, Verdict][] = [];
      if (isBroken(reading) || leader[6] === "z") return found;
      // Leader/18 says whether punctuation is left out.
      const punctuated = !"cn".includes(leader.charAt(18));
      fields.forEach((each, position) => {
        if (!mayBeControlled(each)) return;
        if (isForeign(each)) return void found.push([position, FOREIGN]);
        const readable = isReadable(reading, each);
        const key = (readable ? (punctuated ? "p" : "n") : "u") + each.tag + each.data;
        let verdict = verdicts.get(key);
        if (!verdict) {
          verdicts.set(key, (verdict = { matched: false }));
          const field = headingFieldOf(each, readable);
          if (field) field.entry = withVocabularies(field.entry, options.vocabularies, matcher.views);
          if (field) open.set(verdict, { field, punctuated });
        }
        found.push([position, verdict]);
      });
      return found;
    });
    const answers = await judge([...open.values()], matcher, this.views);
    [...open.keys()].forEach((verdict, index) => Object.assign(verdict, answers[index]));
    return all;
  }
}
