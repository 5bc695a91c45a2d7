/* MARC-8 for the Latin script: ASCII, ANSEL, and the small sets of Greek symbols, subscripts and superscripts. */

/** Characters by their bytes, from the first of each run. */
function runs(...all: [first: number, characters: string][]): [string, string][] {
  return all.flatMap(([first, characters]) =>
    [...characters].map((character, index): [string, string] => [String.fromCharCode(first + index), character]),
  );
}

const ANSEL = new Map(
  runs(
    [0x88, "\u0098\u009c"],
    [0x8d, "\u200d\u200c"],
    [0xa1, "ŁØĐÞÆŒʹ·♭®±ƠƯʼ"],
    [0xb0, "ʻłøđþæœʺı£ð"],
    [0xbc, "ơư"],
    [0xc0, "°ℓ℗©♯¿¡ß€"],
    [0xe0, "\u0309\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030c\u030a\ufe20\ufe21\u0315\u030b\u0310"],
    [0xf0, "\u0327\u0328\u0323\u0324\u0325\u0333\u0332\u0326\u031c\u032e\ufe22\ufe23"],
    [0xfe, "\u0313"],
  ),
);
const BYTES = new Map(Array.from(ANSEL, ([byte, character]) => [character, byte]));

/** By the letter that follows an escape. */
const SMALL_SETS: Record<string, Map<string, string>> = {
  g: new Map(runs([0x61, "αβγ"])),
  b: new Map(runs([0x28, "₍₎"], [0x2b, "₊"], [0x2d, "₋"], [0x30, "₀₁₂₃₄₅₆₇₈₉"])),
  p: new Map(runs([0x28, "⁽⁾"], [0x2b, "⁺"], [0x2d, "⁻"], [0x30, "⁰¹²³⁴⁵⁶⁷⁸⁹"])),
};

/** `bytes` has one character for each byte. What is of another script, or no MARC-8, leaves an escape or U+FFFD. */
export function fromMarc8(bytes: string): string {
  const text = bytes
    .replace(/[\x80-\xff]/g, (byte) => ANSEL.get(byte) ?? "\ufffd")
    .replace(/\x1b([gbp])([^\x1b\x1f]*)/g, (_, set: string, run: string) =>
      run.replace(/\S/g, (byte) => SMALL_SETS[set]!.get(byte) ?? "\ufffd"),
    )
    .replace(/\x1b(?:s|[(,]B|[)-]!?E)/g, "");
  // A diacritic stands before its letter.
  return withReferencesDecoded(
    text.replace(/(\p{M}+)([^\x1f]?)/gu, (_, marks, letter) => (letter || "\ufffd") + marks),
  );
}

/** MARC-8 writes a character that it lacks as a reference such as `&#x2019;`. */
export function withReferencesDecoded(text: string): string {
  return text.replace(/&#x([0-9a-f]{4,5});/gi, (reference, hex: string) => {
    const character = String.fromCodePoint(parseInt(hex, 16));
    return character >= " " && character.isWellFormed() ? character : reference;
  });
}

/** One character for each byte. Nothing, if the text is not all in ASCII and ANSEL. */
export function toMarc8(text: string): string | undefined {
  // ANSEL has letters with a horn, and no horn by itself.
  const letters = text.normalize("NFD").replace(/[OUou]\u031b/g, (letter) => letter.normalize("NFC"));
  const bytes = [...letters.replace(/(\P{M})(\p{M}+)/gu, "$2$1")].map((each) => (each <= "~" ? each : BYTES.get(each)));
  return bytes.every(Boolean) ? bytes.join("") : undefined;
}
