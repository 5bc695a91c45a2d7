import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { fromMarc8, toMarc8 } from "../../src/authority/marc/marc8.js";
import { isInstalled } from "../support/tools.js";

const yaz = (bytes: string) =>
  String(execFileSync("yaz-iconv", ["-f", "MARC-8", "-t", "UTF-8"], { input: Buffer.from(bytes, "latin1") }));

test.skipIf(!isInstalled("yaz-iconv"))("reads the Latin script as YAZ does", () => {
  // YAZ writes the halves of a ligature as one mark.
  const bytes = Array.from({ length: 128 }, (_, index) => `${String.fromCharCode(128 + index)}a`).filter(
    (each) => !/[\xeb\xec\xfa\xfb]/.test(each) && !fromMarc8(each).includes("\ufffd"),
  );
  expect(bytes).toHaveLength(65);
  const text = `${bytes.join(" ")} Vi\xf2\xe3et H\x1bb2\x1bsO \x1bp(+1234567890-)\x1bs \x1bgabc\x1bs.`;
  expect(fromMarc8(text).normalize()).toBe(yaz(text).normalize());
});

test.each(["Nguyễn Hữu Thọ", "Dvořák, Łódź & Ærø", "T\ufe20S\ufe21vetaeva"])(
  "writes %s so that it reads the same",
  (text) => {
    expect(fromMarc8(toMarc8(text)!).normalize()).toBe(text);
  },
);

test("says what it cannot carry", () => {
  expect(toMarc8("Лодзь")).toBeUndefined();
  expect(["caf\xe9", "\xd0", "\x1b(Nk"].map((bytes) => /[\x1b\ufffd]/.test(fromMarc8(bytes)))).toEqual([
    true,
    true,
    true,
  ]);
});
