import { EventEmitter } from "node:events";
import { pause } from "../base/pause.js";

/** Wakes those who wait for news in the database. A signal carries no data and may be lost, so they also look in. */
export class Signals {
  private readonly emitter = new EventEmitter().setMaxListeners(0);
  private listening?: Promise<unknown>;

  /** With `others`, signals reach every process on the same database. */
  constructor(
    private readonly others?: {
      send(message: string): Promise<unknown>;
      /** `receive` gets no message when there is news of unknown topics. */
      listen(receive: (message?: string) => void): Promise<unknown>;
    },
  ) {}

  /** Call it once the news is committed. */
  async send(...topics: string[]): Promise<void> {
    if (this.others) await this.others.send(topics.join("\n"));
    else this.emit(topics);
  }

  /**
   * Yields at once, then after each signal on one of the topics, and at least every `everyMs`, until `stop`.
   * Signals that come while the caller works give one more turn, `restMs` after it has finished.
   */
  async *watch(topics: string[], stop: AbortSignal, everyMs = 10_000, restMs = 0): AsyncGenerator<void> {
    let isDue = true;
    let wake = (): void => {};
    const ring = (): void => {
      isDue = true;
      wake();
    };
    const timer = setInterval(ring, everyMs);
    stop.addEventListener("abort", ring);
    for (const topic of topics) this.emitter.on(topic, ring);
    try {
      await this.listen();
      while (!stop.aborted) {
        if (!isDue) await new Promise<void>((resolve) => (wake = resolve));
        isDue = false;
        if (!stop.aborted) yield;
        if (restMs > 0) await pause(restMs, stop);
      }
    } finally {
      clearInterval(timer);
      stop.removeEventListener("abort", ring);
      for (const topic of topics) this.emitter.off(topic, ring);
    }
  }

  private emit(topics: string[]): void {
    for (const topic of topics) this.emitter.emit(topic);
  }

  private async listen(): Promise<void> {
    // While the database is away, looking in has to do.
    this.listening ??= this.others
      ?.listen((message) => this.emit(message?.split("\n") ?? (this.emitter.eventNames() as string[])))
      .catch(() => (this.listening = undefined));
    await this.listening;
  }
}
