import { setTimeout } from "node:timers/promises";
import { randomFrom } from "../bench/generate.js";

/** Choices that follow from a seed. Each actor has its own, so that timing does not change what it does next. */
export class Chance {
  private readonly random: () => number;

  constructor(seed: number) {
    this.random = randomFrom(seed);
  }

  fork() {
    return new Chance(this.below(2 ** 31));
  }

  below(bound: number) {
    return Math.floor(this.random() * bound);
  }

  oneIn(count: number) {
    return this.below(count) === 0;
  }

  /** It takes one number however many items there are, none included. */
  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)]!;
  }

  shuffled<T>(items: T[]) {
    const ranked = items.map((item) => ({ item, rank: this.random() }));
    return ranked.sort((a, b) => a.rank - b.rank).map(({ item }) => item);
  }

  pause(most: number) {
    return setTimeout(this.below(most));
  }
}
