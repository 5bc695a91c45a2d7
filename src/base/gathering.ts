import { setImmediate } from "node:timers/promises";

/** All who ask for the same thing in one turn of the event loop share one read, which starts after they asked. */
export class Gathering<T> {
  private readonly waiting = new WeakMap<object, Map<string, Promise<T>>>();

  /** `key` need only be unique within the `source`, such as a database. */
  share(source: object, key: string, read: () => Promise<T>): Promise<T> {
    const reads = this.waiting.getOrInsertComputed(source, () => new Map());
    const soon = async (): Promise<T> => {
      await setImmediate();
      reads.delete(key);
      return read();
    };
    return reads.getOrInsertComputed(key, () => soon());
  }
}
