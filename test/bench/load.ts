import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";

/** Asks for the paths in turn. UNIQUE in a path or body becomes a text that no other request has had. */
const SCRIPT = `paths, count = {}, 0
function init(args)
  for path in io.lines(args[1]) do paths[#paths + 1] = path end
  salt, token, body, method, type = unpack(args, 2)
end
function request()
  count = count + 1
  local path = paths[count % #paths + 1]:gsub("UNIQUE", salt .. count)
  if not body then return wrk.format("GET", path) end
  local headers = { Authorization = token, ["Content-Type"] = type }
  return wrk.format(method, path, headers, (body:gsub("UNIQUE", salt .. count)))
end`;

export interface Write {
  authorization: string;
  body: string;
  method: string;
  type: string;
}

/** Requests a second from 16 clients, as `wrk` counts them. The addresses are of one server. */
export async function rateOf(folder: string, urls: string[], write?: Write) {
  const [script, paths, { origin }] = [join(folder, "load.lua"), join(folder, "paths"), new URL(urls[0])];
  writeFileSync(script, SCRIPT);
  writeFileSync(paths, urls.map((url) => `${url.slice(origin.length)}\n`).join(""));
  const own = [
    paths,
    randomUUID().slice(0, 8),
    ...(write ? [write.authorization, write.body, write.method, write.type] : []),
  ];
  const { stdout } = await promisify(execFile)("wrk", ["-t1", "-c16", "-d1", "-s", script, origin, "--", ...own]);
  if (/Non-2xx|Socket errors/.test(stdout)) throw new Error(`${urls[0]} failed:\n${stdout}`);
  return Number(/Requests\/sec: +([\d.]+)/.exec(stdout)![1]);
}
