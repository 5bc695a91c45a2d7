import { addressOf } from "./address.js";
import { type Facts, propertyOf, Role, roleOf } from "./facts.js";
import type { Profile } from "./profile.js";

/** Stands for a vanished entity with no counterpart: it equals nothing in the new release. */
const LOST = { address: -1, sure: true };

/** Where the entities that old descriptions link to are now. */
export class Neighbours {
  readonly #places = new Map<number, { address: number; sure: boolean }>();
  readonly #incoming = new Map<Profile, Facts>();

  constructor(vanished: Profile[], known: Map<string, string>) {
    for (const profile of vanished) this.lose(profile);
    for (const [from, to] of known) this.#places.set(addressOf(from), { address: addressOf(to), sure: true });
  }

  lose({ address }: Profile): void {
    this.#places.set(address, LOST);
  }

  /** A move that is only presumed lets entities that link to each other move together. */
  move(from: Profile, to: Profile, sure: boolean): void {
    this.#places.set(from.address, { address: to.address, sure });
  }

  /** Nothing for a value that has stayed as it was. */
  placeOf(value: number): { address: number; sure: boolean } | undefined {
    return this.#places.get(value);
  }

  factsOf(profile: Profile): Facts {
    return this.#incoming.get(profile) ?? profile.facts;
  }

  /** Adds to the facts of each target the links that lead to it, since often only the narrower entity states one. */
  traceBack(sources: Profile[], targets: Profile[]): void {
    const byAddress = new Map(targets.map((target) => [target.address, target]));
    for (const { address, facts } of sources) {
      for (let index = 0; index < facts.length; index += 2) {
        const target = byAddress.get(facts[index + 1]!);
        if (!target || target.address === address) continue;
        const property = facts[index]!;
        this.#incoming
          .getOrInsertComputed(target, () => [...target.facts])
          .push(propertyOf((property - roleOf(property)) / 8, Role.incoming), address);
      }
    }
  }
}
