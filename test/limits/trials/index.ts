import { dumpTrials } from "./dumps.js";
import { harvestTrials } from "./harvesting.js";
import { listTrials } from "./lists.js";
import { servingTrials } from "./serving.js";
import { streamTrials } from "./streams.js";

export const trials = [...dumpTrials, ...harvestTrials, ...streamTrials, ...servingTrials, ...listTrials];
