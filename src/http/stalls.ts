import type { IncomingMessage, Server } from "node:http";
import type { Socket } from "node:net";
import { limits } from "../base/limits.js";

interface Progress {
  /** The latest on this connection. */
  request?: IncomingMessage;
  /** While the server waits for the client: for how long, and the bytes that had been moved before. */
  wait?: { seconds: number; moved: number };
}

/** Closes a connection whose client keeps the server waiting, by reading or sending too slowly or not at all. */
export function dropStalled(server: Server): void {
  const connections = new Map<Socket, Progress>();
  server.on("connection", (socket) => {
    connections.set(socket, {});
    socket.once("close", () => connections.delete(socket));
  });
  server.on("request", (request) => {
    const progress = connections.get(request.socket);
    if (progress) progress.request = request;
  });
  // Looks are counted, not timed, so a spell in which the server itself was busy is not held against a client.
  const timer = setInterval(() => {
    for (const [socket, progress] of connections) if (hasStalled(socket, progress)) socket.resetAndDestroy();
  }, 1000).unref();
  server.once("close", () => clearInterval(timer));
}

function hasStalled(socket: Socket, progress: Progress): boolean {
  const { request, wait } = progress;
  const isAwaited = socket.writableLength > 0 || (request && !request.complete && !socket.isPaused());
  if (!isAwaited || socket.destroyed) {
    progress.wait = undefined;
    return false;
  }
  const moved = bytesMoved(socket);
  if (!wait || moved - wait.moved >= limits.stallBytes) {
    progress.wait = { seconds: 0, moved };
    return false;
  }
  // A publisher's command may sit in a pipe behind a program that thinks for long.
  return ++wait.seconds >= (request?.headers.authorization ? limits.tokenStallSeconds : limits.stallSeconds);
}

/** Only the handle shows how far one large write has got. Node's own socket timeout looks there too. */
function bytesMoved(socket: Socket): number {
  const { _handle: handle } = socket as unknown as { _handle: { bytesWritten: number; writeQueueSize: number } };
  return socket.bytesRead + handle.bytesWritten - handle.writeQueueSize;
}
