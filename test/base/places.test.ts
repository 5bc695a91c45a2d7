import { expect, test } from "vitest";
import { Places } from "../../src/base/places.js";

test("a client that asks for much delays only itself, and one that gives up is passed over", () => {
  const places = new Places(() => ({ places: 2, placesEach: 2 }));
  const served: string[] = [];
  const names = ["a1", "a2", "a3", "a4", "b1", "b2", "c1", "d1"];
  const leave = Object.fromEntries(names.map((name) => [name, places.ask(name[0], () => served.push(name))]));
  leave.d1();
  for (const name of served) leave[name]();
  expect(served).toEqual(["a1", "a2", "b1", "a3", "c1", "b2", "a4"]);
  expect([places.waiting, places.hasRoomFor("a")]).toEqual([0, true]);
});
