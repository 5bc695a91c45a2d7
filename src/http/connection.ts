import { Readable } from "node:stream";
import { setImmediate } from "node:timers/promises";
import type { HttpBindings } from "@hono/node-server";
import type { Call } from "./route.js";

/** Absent for a command that runs the service in its own process. */
export function connectionOf(call: Call): HttpBindings | undefined {
  return call.http.env as HttpBindings | undefined;
}

/** Calls back once the answer has been sent, or the client has gone. */
export function whenOver(call: Call, callback: () => void): void {
  const connection = connectionOf(call);
  if (!connection) return;
  const { incoming, outgoing } = connection;
  const { socket } = incoming;
  if (!socket || socket.destroyed || outgoing.writableFinished) return callback();
  const end = (): void => {
    outgoing.off("close", end);
    socket.off("close", end);
    callback();
  };
  outgoing.on("close", end);
  // An answer that waits behind another on its connection hears nothing of the client's leaving.
  socket.setMaxListeners(0).on("close", end);
}

/** A body that is made only while somebody waits for it. A source that works long in silence yields empty parts. */
export function whileWanted(call: Call, parts: AsyncIterable<string | Uint8Array>): Readable {
  async function* inTurns(): AsyncGenerator<string | Uint8Array> {
    for await (const part of parts) {
      yield part;
      await setImmediate();
    }
  }
  // The embedded database never lets other requests in by itself.
  const bytes = Readable.from(call.service.store.isShared ? parts : inTurns(), { objectMode: false });
  whenOver(call, () => bytes.destroy());
  return bytes;
}
