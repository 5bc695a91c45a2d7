import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { CHECKOUT } from "./installing.js";

export interface Block {
  language: string;
  text: string;
  /** The reason in a comment `<!-- not run: REASON -->` just before it. */
  leftOut?: string;
}

export const PAGES = ["README.md", ...readdirSync(join(CHECKOUT, "docs")).map((name) => `docs/${name}`)].filter(
  (name) => name.endsWith(".md"),
);

export function blocksOf(page: string, language?: string): Block[] {
  const fenced = /(?:<!-- not run: (.+?) -->\s*)?^ *```(\w*)\n([^]*?)^ *```$/gm;
  return [...readFileSync(join(CHECKOUT, page), "utf8").matchAll(fenced)]
    .map(([, leftOut, language, text]) => ({ language: language!, text: text!, leftOut }))
    .filter((block) => language === undefined || block.language === language);
}

/** Those of the `sh` blocks that are not left out, without comments. A quote or a backslash carries one past a line end. */
export function commandsOf(page: string): string[] {
  const command = /((?:[^\n'"\\#]|(?<=\S)#|\\[^]|'[^']*'|"(?:[^"\\]|\\[^])*")*)(?:#.*)?/g;
  return blocksOf(page, "sh")
    .filter(({ leftOut }) => !leftOut)
    .flatMap(({ text }) => [...text.matchAll(command)].map(([, line]) => line!.trim()))
    .filter(Boolean);
}
