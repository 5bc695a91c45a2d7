import { addTo } from "./collections.js";

export interface Room {
  /** Places in all, and the most that one client holds. */
  places: number;
  placesEach: number;
}

/**
 * A few places, shared fairly. A free one goes to the waiting client that holds fewest, and among equals to the one
 * that was served longest ago, so a client that asks for much only delays itself.
 */
export class Places {
  private readonly held = new Map<string, number>();
  /** In the order of their turns. */
  private readonly queues = new Map<string, (() => void)[]>();
  private taken = 0;
  waiting = 0;

  constructor(private readonly room: () => Room) {}

  waitingOf(client: string): number {
    return this.queues.get(client)?.length ?? 0;
  }

  /** Whether the client would get a place at once. */
  hasRoomFor(client: string): boolean {
    return this.taken < this.room().places && !this.hasItsShare(client);
  }

  hasItsShare(client: string): boolean {
    return this.heldBy(client) >= this.room().placesEach;
  }

  /** Calls `admit` once the client has a place. The function that it gives ends the wait, or frees the place. */
  ask(client: string, admit: () => void): () => void {
    let state: "waiting" | "placed" | "left" = "waiting";
    const enter = (): void => {
      state = "placed";
      admit();
    };
    addTo(this.queues, client, enter);
    this.waiting++;
    this.fill();
    return () => {
      if (state === "waiting") this.dequeue(client, enter);
      if (state === "placed") this.count(client, -1);
      state = "left";
      this.fill();
    };
  }

  private fill(): void {
    for (let client; (client = this.next()) !== undefined;) {
      const queue = this.queues.get(client)!;
      const enter = queue[0]!;
      this.queues.delete(client);
      this.queues.set(client, queue);
      this.dequeue(client, enter);
      this.count(client, 1);
      enter();
    }
  }

  private next(): string | undefined {
    let next: string | undefined;
    for (const client of this.taken < this.room().places ? this.queues.keys() : [])
      if (!this.hasItsShare(client) && (next === undefined || this.heldBy(client) < this.heldBy(next))) next = client;
    return next;
  }

  private dequeue(client: string, enter: () => void): void {
    const queue = this.queues.get(client)!;
    queue.splice(queue.indexOf(enter), 1);
    if (queue.length === 0) this.queues.delete(client);
    this.waiting--;
  }

  private count(client: string, step: number): void {
    const held = this.heldBy(client) + step;
    if (held > 0) this.held.set(client, held);
    else this.held.delete(client);
    this.taken += step;
  }

  private heldBy(client: string): number {
    return this.held.get(client) ?? 0;
  }
}
