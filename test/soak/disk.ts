import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, statfsSync } from "node:fs";

const ROOM = "size=4g";

/** A file system of the soak's own. Mounting takes root: without that, it is a plain folder that cannot be filled. */
export class Disk {
  readonly canFill: boolean;

  constructor(readonly path: string) {
    mkdirSync(path);
    this.canFill = spawnSync("mount", ["-t", "tmpfs", "-o", `${ROOM},mode=755`, "tmpfs", path]).status === 0;
  }

  /** Shrinks it until so many bytes are free. That is refused if more has been written meanwhile. */
  fill(free: number) {
    for (let attempt = 0; attempt < 100; attempt++) {
      const { blocks, bfree, bsize } = statfsSync(this.path);
      const size = (blocks - bfree) * bsize + free;
      if (spawnSync("mount", ["-o", `remount,size=${size}`, this.path]).status === 0) return;
    }
    throw new Error(`${this.path} could not be shrunk.`);
  }

  free() {
    execFileSync("mount", ["-o", `remount,${ROOM}`, this.path]);
  }

  remove() {
    if (this.canFill) execFileSync("umount", ["--lazy", this.path]);
  }
}
