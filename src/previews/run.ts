import type { Settings } from "../authority/settings.js";
import { limits } from "../base/limits.js";
import { parsePeriod } from "../base/time.js";
import type { IntakeNotes } from "../log/intake/dump-reader.js";
import { Intake } from "../log/intake/intake.js";
import type { Statements } from "../log/publish/proposal.js";
import { type Outcome, type Propose, publish, type PublishOptions } from "../log/publish/publish.js";
import { contextLoader } from "../net/contexts.js";
import { wholeText } from "../rdf/read/source.js";
import type { Dataset } from "../store/schema/log.js";
import type { WaitingUpload } from "../store/schema/previews.js";
import type { Previewer } from "./previews.js";
import { bytesOf } from "./uploads.js";

export interface Run extends PublishOptions {
  /** Called under the dataset's lock. */
  check?(dataset: Dataset): void;
  /** Take the place of detected moves. */
  statements?: Statements;
}

/** Reads a waiting upload, and publishes it or makes a dry run. */
export async function runUpload(
  log: Previewer,
  upload: WaitingUpload,
  settings: Settings,
  { check, statements, ...options }: Run,
): Promise<{ outcome: Outcome; notes: IntakeNotes }> {
  const started = performance.now();
  const { files, message, date: day, ...reading } = upload.order!;
  const date = day === undefined ? undefined : parsePeriod(day, "--date").start;
  const intake = new Intake(settings, { ...reading, loadContext: contextLoader(undefined, log.outbound) });
  const propose: Propose = async (context) => {
    check?.(context.dataset);
    const proposal = await intake.propose(context);
    if (!statements) return proposal;
    return {
      ...proposal,
      statements: async (known) => new Map([...(await proposal.statements!(known)), ...statements]),
    };
  };
  try {
    for (const [index, { field, name, mediaType }] of files.entries()) {
      const source = { name, mediaType, bytes: bytesOf(log.store.db, upload, index) };
      if (field === "file") await intake.read(source);
      else intake.successorTable = { name, text: await wholeText(source, limits.documentLength) };
    }
    const detectMoves = statements && false;
    const outcome = await publish(log, upload.dataset, propose, { ...options, started, message, date, detectMoves });
    return { outcome, notes: intake.notes };
  } finally {
    intake.close();
  }
}
