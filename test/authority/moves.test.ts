import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { type Described, type Detected, MoveDetector } from "../../src/authority/moves/index.js";
import { literalTerm, toLine } from "../../src/rdf/terms.js";

const OLD = "http://old.example.org/id/";
const NEW = "https://new.example.org/terms/";
const NOTE = "A note that is long enough to describe only one thing.";
const PERSON = { type: "http://example.org/schema/Person", inScheme: "http://example.org/names" };

/** A value that starts with `http` is a link, and `notation` is an identifier. */
function entity(iri: string, heading: string, facts: Record<string, string | string[]> = {}): Described {
  const lines = Object.entries({ ...facts, prefLabel: heading || [] }).flatMap(([name, values]) =>
    [values]
      .flat()
      .map((value) => (value.startsWith("http") ? `<${value}>` : literalTerm(value)))
      .map((term) => toLine(`<${iri}>`, `<http://example.org/schema/${name}>`, term)),
  );
  return { iri, lines, headings: heading ? { "": heading } : {}, identifiers: [facts.notation ?? []].flat() };
}

function detect(vanished: Described[], appeared: Described[], known: [string, string][] = []): Detected {
  const detector = new MoveDetector();
  for (const each of vanished) detector.vanished(each);
  for (const each of appeared) detector.appeared(each);
  return detector.detect(new Map(known));
}

function range<T>(length: number, make: (index: number) => T): T[] {
  return Array.from({ length }, (_, index) => make(index));
}

/** Enough bare entities to show that a namespace has moved. */
function crowd(namespace: string, first = 100): Described[] {
  return range(30, (index) => entity(`${namespace}${first + index}`, `Filler ${index}`));
}

describe("one entity deleted and one created", () => {
  const outcome = (before: Described, after: Described) => {
    const { moves, candidates } = detect([before], [after]);
    return moves.has(before.iri) ? "move" : candidates.has(before.iri) ? "candidate" : "nothing";
  };
  const painters = { broader: `${OLD}painters` };
  const viaf = (id: number) => ({ sameAs: `http://viaf.example/${id}`, note: NOTE, ...painters });

  test.each([
    ["a broader term", painters, painters, "move"],
    ["a note wrapped differently", { note: NOTE }, { note: NOTE.replace(" ", "\n   ") }, "move"],
    ["an identifier", { notation: "n 7905" }, { notation: "n7905" }, "move"],
    ["a birth made precise", { birthDate: "1900" }, { birthDate: "1900-05-01" }, "move"],
    ["new administrative data", { ...painters, modified: "2020" }, { ...painters, modified: "2024" }, "move"],
    ["matches in different files", viaf(1), { ...viaf(1), sameAs: "http://isni.example/2" }, "move"],
    ["nothing else", {}, {}, "candidate"],
    ["only a type and scheme", PERSON, PERSON, "candidate"],
    ["only what many share", { gender: "male", name: "John" }, { gender: "male", name: "John" }, "candidate"],
    ["different births", { ...viaf(1), birthDate: "1900" }, { ...viaf(1), birthDate: "1950" }, "candidate"],
    ["different days of birth", { birthDate: "1900-01-01" }, { birthDate: "1900-05-01" }, "candidate"],
    ["different identifiers", { ...viaf(1), notation: "n1" }, { ...viaf(1), notation: "n2" }, "candidate"],
    ["different matches in one file", viaf(1), viaf(2), "candidate"],
    ["different broader terms", { note: NOTE, ...painters }, { note: NOTE, broader: `${OLD}ships` }, "candidate"],
    ["different types", { ...viaf(1), ...PERSON }, { ...viaf(1), type: `${OLD}Ship` }, "candidate"],
  ])("with one heading and %s", (_, before, after, expected) => {
    expect(outcome(entity(`${OLD}1`, "Smith, John", before), entity(`${OLD}2`, "Smith, John", after))).toBe(expected);
  });

  test.each([
    ["Spinel", "Spinels", { notation: "5" }, "move"],
    ["Cars", "Automobiles", { notation: "5", note: NOTE }, "move"],
    ["Cat food", "Dog food", { notation: "5", ...painters }, "candidate"],
    ["Cats", "Dogs", { note: NOTE, ...painters }, "nothing"],
  ])("headed %s and %s", (before, after, facts, expected) => {
    expect(outcome(entity(`${OLD}1`, before, facts), entity(`${OLD}2`, after, facts))).toBe(expected);
  });

  test("moves when only the scheme of its IRI or the spelling of its UUID changes", () => {
    expect(outcome(entity("http://example.org/milk", "Milk"), entity("https://example.org/milk", "Milk"))).toBe("move");
    const uuid = "0a1b2c3d-1111-4222-8333-abcdefabcdef";
    expect(outcome(entity(OLD + uuid.replaceAll("-", ""), "Cars"), entity(OLD + uuid, "Automobiles"))).toBe("move");
  });

  test("reads what blank nodes say, not their names", () => {
    const person = (id: string, year: string) => {
      const node = `https://example.org/.well-known/genid/${id}`;
      const described = entity(OLD + id, "Smith, John", { focus: node });
      return { ...described, lines: [...described.lines, ...entity(node, "", { birthDate: year }).lines] };
    };
    expect(outcome(person("1", "1900"), person("2", "1900"))).toBe("move");
    expect(outcome(person("1", "1900"), person("2", "1950"))).toBe("candidate");
  });
});

describe("a change of namespace", () => {
  test("moves bare entities by heading when their numbers are reassigned", () => {
    const numbered = (namespace: string, step: number) =>
      range(20, (index) => {
        const notation = String((index + step) % 20);
        return entity(namespace + notation, `Topic ${index}`, { notation, inScheme: namespace });
      });
    const { moves } = detect(numbered(OLD, 0), numbered(NEW, 1));
    expect(moves).toEqual(new Map(range(20, (index) => [OLD + index, NEW + ((index + 1) % 20)])));
  });

  test("follows a kept number only to something recognisable", () => {
    const { moves, candidates } = detect(
      [...crowd(OLD), entity(`${OLD}1`, "Spinel"), entity(`${OLD}2`, "Cats")],
      [...crowd(NEW), entity(`${NEW}1`, "Spinels"), entity(`${NEW}2`, "Dogs")],
    );
    expect(moves.get(`${OLD}1`)).toBe(`${NEW}1`);
    expect(candidates).toEqual(new Map([[`${OLD}2`, [`${NEW}2`]]]));
  });

  test("does not let a kept number overrule the description of a namesake", () => {
    const mercury = (iri: string, kind: string) => entity(iri, "Mercury", { kind });
    const { moves } = detect(
      [...crowd(OLD), mercury(`${OLD}1`, "planet"), mercury(`${OLD}2`, "metal")],
      [...crowd(NEW), mercury(`${NEW}1`, "metal"), mercury(`${NEW}2`, "planet")],
    );
    expect(moves.get(`${OLD}1`)).not.toBe(`${NEW}1`);
  });

  test("is not read into homonyms under another broader term", () => {
    const under = (kind: string) =>
      ["Mercury", "Venus", "Mars"].map((name) => entity(`${OLD}${kind}/${name}`, name, { broader: OLD + kind }));
    expect(detect(under("planets"), under("gods")).moves.size).toBe(0);
  });

  test("keeps label entities apart from concepts", () => {
    const label = entity(`${OLD}label`, "Milk", { literalForm: "Milk" });
    const { moves, candidates } = detect(
      [...crowd(OLD), label, entity(`${OLD}1`, "Milk")],
      [...crowd(NEW, 200), entity(`${NEW}milk`, "Milk")],
    );
    expect(moves.get(`${OLD}1`)).toBe(`${NEW}milk`);
    expect(moves.has(label.iri) || candidates.has(label.iri)).toBe(false);
  });

  test("tells thousands of namesakes apart by their facts, and lists five where it cannot", () => {
    const smiths = (namespace: string, step: number) =>
      range(3000, (index) =>
        entity(
          namespace + ((index + step) % 3000),
          "Smith, John",
          index < 2000 ? { birthDate: `${1000 + index}` } : {},
        ),
      );
    const { moves, candidates } = detect(smiths(OLD, 0), smiths(NEW, 1));
    expect(moves).toEqual(new Map(range(2000, (index) => [OLD + index, NEW + (index + 1)])));
    expect(candidates.get(`${OLD}2500`)).toHaveLength(5);
  });
});

describe("neighbours", () => {
  test("that moved as stated tell homonyms apart, and their targets are taken", () => {
    const { moves } = detect(
      [entity(`${OLD}1`, "Mercury", { broader: `${OLD}planets` }), entity(`${OLD}2`, "Worlds", { note: NOTE })],
      [
        entity(`${NEW}7`, "Mercury", { broader: `${NEW}metals` }),
        entity(`${NEW}8`, "Mercury", { broader: `${NEW}worlds` }),
        entity(`${NEW}worlds`, "Worlds", { note: NOTE }),
      ],
      [[`${OLD}planets`, `${NEW}worlds`]],
    );
    expect(moves).toEqual(new Map([[`${OLD}1`, `${NEW}8`]]));
  });

  test("tell homonyms apart by the links that lead to them", () => {
    const tree = (namespace: string, planet: string, metal: string) => [
      entity(namespace + planet, "Mercury"),
      entity(namespace + metal, "Mercury"),
      entity(`${namespace}craters`, "Craters", { broader: namespace + planet, note: NOTE, notation: "c" }),
      entity(`${namespace}amalgams`, "Amalgams", { broader: namespace + metal, note: NOTE, notation: "a" }),
    ];
    expect(detect(tree(OLD, "1", "2"), tree(NEW, "2", "1")).moves.get(`${OLD}1`)).toBe(`${NEW}2`);
  });

  test("that are only namesakes are no evidence", () => {
    const family = (id: number, birthDate: string) => [
      entity(OLD + id, "Smith, John", { birthDate }),
      entity(`${OLD}${id}0`, "Letters", { broader: OLD + id, form: "text" }),
    ];
    expect(detect(family(1, "1900"), family(2, "1950")).moves.size).toBe(0);
  });
});

test("two equally good successors, or predecessors, are candidates", () => {
  const milk = (iri: string) => entity(iri, "Milk", { note: NOTE });
  expect(detect([milk(`${OLD}1`)], [milk(`${OLD}3`), milk(`${OLD}2`)])).toEqual({
    moves: new Map(),
    candidates: new Map([[`${OLD}1`, [`${OLD}2`, `${OLD}3`]]]),
  });
  expect(detect([milk(`${OLD}1`), milk(`${OLD}2`)], [milk(`${OLD}3`)]).moves.size).toBe(0);
});

describe("a random file of people that moves while some come and go", () => {
  const person = fc.record({
    surname: fc.nat(25),
    parent: fc.nat(),
    fate: fc.constantFrom("moves", "moves", "moves", "moves", "goes", "comes"),
    order: fc.nat(),
  });
  const releases = fc.tuple(fc.array(person, { maxLength: 80, size: "max" }), fc.nat(2)).map(([people, step]) => {
    const iriOf = (namespace: string, index: number) =>
      namespace + (namespace === NEW ? (index + step) % people.length : index);
    const release = (namespace: string, absent: string) =>
      people
        .map(({ surname, parent, ...rest }, index) => {
          const facts = { birthDate: `${1800 + index}`, related: iriOf(namespace, parent % people.length) };
          return { ...rest, ...entity(iriOf(namespace, index), `Surname ${surname}`, facts) };
        })
        .filter(({ fate }) => fate !== absent);
    const truth = new Map(range(people.length, (index) => [iriOf(OLD, index), iriOf(NEW, index)]));
    return { before: release(OLD, "comes"), after: release(NEW, "goes"), truth };
  });

  test("gives no wrong move, and offers the right entity wherever it gives none", async () => {
    const property = fc.property(releases, ({ before, after, truth }) => {
      const { moves, candidates } = detect(before, after);
      for (const [from, to] of moves) expect(to).toBe(truth.get(from));
      for (const { iri, fate } of before) {
        if (fate === "moves" && !moves.has(iri)) expect(candidates.get(iri)).toContain(truth.get(iri));
      }
    });
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });

  test("gives the same result in any order", async () => {
    const shuffle = (entities: (Described & { order: number })[]) =>
      entities.toSorted((a, b) => a.order - b.order).map((each) => ({ ...each, lines: each.lines.toReversed() }));
    const property = fc.property(releases, ({ before, after }) => {
      expect(detect(shuffle(before), shuffle(after))).toEqual(detect(before, after));
    });
    await fc.assert(property, { seed: 2, numRuns: 100 });
  });
});
