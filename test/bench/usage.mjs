// Preloaded into a measured process, to report its peak memory and CPU time on a descriptor of its own.
import process from "node:process";
import { readFileSync, writeSync } from "node:fs";

process.on("exit", () => {
  // The peak in `resourceUsage` starts at the size of the parent that forked this process.
  const maxRSS = Number(/VmHWM:\s+(\d+)/.exec(readFileSync("/proc/self/status", "utf8"))[1]);
  writeSync(3, JSON.stringify({ ...process.resourceUsage(), maxRSS }));
});
