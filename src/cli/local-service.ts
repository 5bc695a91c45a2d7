import { safeErrorText } from "../base/secrets.js";
import type { ServiceParts } from "../http/service.js";
import { createOutbound } from "../net/client.js";
import type { Store } from "../store/store.js";
import { newSecret } from "../store/tokens.js";
import { tell } from "./output/terminal.js";

/** A service on a database that this process has opened. */
export function localService(store: Store, allowPrivate = false): ServiceParts & { ownerSecret: string } {
  return {
    store,
    clock: () => new Date(),
    outbound: createOutbound({ allowPrivate }),
    manners: { contact: process.env.TRACINGS_CONTACT },
    ownerSecret: newSecret(),
    report: (error) => tell(safeErrorText(error)),
  };
}
