// Preloaded into the command under trial, so that a trial can lower its limits and put its clock forward.
import process from "node:process";
import { limits } from "../../dist/base/limits.js";

const stated = { ...limits };
let ahead = 0;

globalThis.Date = new Proxy(Date, {
  construct: (Real, values) => (values.length > 0 ? new Real(...values) : new Real(Real.now() + ahead)),
});
Object.assign(limits, JSON.parse(process.env.TRIAL_LIMITS ?? "{}"));
process.on("message", (message) => {
  Object.assign(limits, stated, message.limits);
  ahead = message.ahead;
  process.send("set");
});
process.channel?.unref();
